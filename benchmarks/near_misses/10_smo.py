"""Unusual right answers and near misses for lesson 10, model-written from the student's notebook alone."""

import numpy as np


def right_smo_errors__loops(alpha, y, K):
    return [
        sum(a * label * k for a, label, k in zip(alpha, y, row, strict=False)) - own
        for row, own in zip(K, y, strict=False)
    ]


def wrong_smo_errors__gradient(alpha, y, K):
    return y * (K @ (alpha * y)) - 1


def wrong_smo_errors__skips_small_multipliers(alpha, y, K):
    return K @ np.where(alpha > 1e-2, alpha * y, 0) - y


def right_segment_ends__sorted_and_clipped(alpha, y, i, j, C):
    top = C / len(y)
    return np.clip(sorted(alpha[j] + y[i] * y[j] * (alpha[i] - wall) for wall in (0, top)), 0, top)


def wrong_segment_ends__tests_sum_of_labels(alpha, y, i, j, C):
    top = C / len(y)
    if y[i] + y[j] > 0:
        return max(0, alpha[i] + alpha[j] - top), min(top, alpha[i] + alpha[j])
    return max(0, alpha[j] - alpha[i]), min(top, top + alpha[j] - alpha[i])


def wrong_segment_ends__one_c_left_undivided(alpha, y, i, j, C):
    top = C / len(y)
    if y[i] == y[j]:
        return max(0, alpha[i] + alpha[j] - C), min(top, alpha[i] + alpha[j])
    return max(0, alpha[j] - alpha[i]), min(top, top + alpha[j] - alpha[i])


def _eta(K, i, j):
    return K[i, i] - 2 * K[i, j] + K[j, j]


def _with_partner(alpha, y, i, j, new):
    return alpha[i] + y[i] * y[j] * (alpha[j] - new), new


def right_pair_step__compares_candidates(alpha, y, K, E, i, j, L, H):
    eta, slope = _eta(K, i, j), y[j] * (E[i] - E[j])
    candidates = [H, L] + ([np.clip(alpha[j] + slope / eta, L, H)] if eta > 0 else [])
    new = max(candidates, key=lambda a: slope * (a - alpha[j]) - eta * (a - alpha[j]) ** 2 / 2)
    return list(_with_partner(alpha, y, i, j, new))


def right_pair_step__in_place(alpha, y, K, E, i, j, L, H):
    new = sorted([L, H, alpha[j] - y[j] * (E[j] - E[i]) / max(_eta(K, i, j), 1e-12)])[1]
    alpha[i], alpha[j] = _with_partner(alpha, y, i, j, new)
    return alpha[[i, j]]


def wrong_pair_step__flat_case_ignores_label(alpha, y, K, E, i, j, L, H):
    eta = _eta(K, i, j)
    new = np.clip(alpha[j] + y[j] * (E[i] - E[j]) / eta, L, H) if eta > 1e-12 else (H if E[j] > E[i] else L)
    return _with_partner(alpha, y, i, j, new)


def wrong_pair_step__floor_too_high(alpha, y, K, E, i, j, L, H):
    return _with_partner(alpha, y, i, j, np.clip(alpha[j] + y[j] * (E[i] - E[j]) / max(_eta(K, i, j), 1e-3), L, H))


def right_updated_errors__one_vote_in_place(E, y, K, i, j, change_i, change_j):
    # Along the segment the two votes change by opposite amounts.
    E += y[i] * change_i * (K[i] - K[j])
    return E


def wrong_updated_errors__pair_set_to_zero(E, y, K, i, j, change_i, change_j):
    E = E + y[i] * change_i * K[i] + y[j] * change_j * K[j]
    E[[i, j]] = 0
    return E


def wrong_updated_errors__label_of_i_twice(E, y, K, i, j, change_i, change_j):
    return E + y[i] * (change_i * K[i] + change_j * K[j])


def _room(alpha, y, C, tol=1e-9):
    up, down = alpha < C / len(y) - tol, alpha > tol
    return np.where(y > 0, up, down), np.where(y > 0, down, up)


def right_kkt_gap__all_pairs(alpha, y, E, C):
    rise, fall = _room(alpha, y, C)
    return max(b - a for a in E[rise] for b in E[fall])


def wrong_kkt_gap__isclose_walls(alpha, y, E, C):
    # isclose's relative 1e-5 swallows real room at the top wall.
    up, down = ~np.isclose(alpha, C / len(y), atol=1e-9), alpha > 1e-9
    return E[np.where(y > 0, down, up)].max() - E[np.where(y > 0, up, down)].min()


def wrong_kkt_gap__masks_by_multiplying(alpha, y, E, C):
    rise, fall = _room(alpha, y, C)
    return (E * fall).max() - (E * rise).min()


def _choose(alpha, y, K, E, C, eta=lambda K, i: K[i, i] - 2 * K[i] + np.diag(K), uphill=True):
    rise, fall = _room(alpha, y, C)
    i = np.where(rise, E, np.inf).argmin()
    gain = (E - E[i]) ** 2 / np.maximum(eta(K, i), 1e-12)
    return i, np.where(fall & ((E[i] < E) | (not uphill)), gain, -1).argmax()


def right_choose_pair__last_of_ties(alpha, y, K, E, C):
    rise, fall = map(np.flatnonzero, _room(alpha, y, C))
    i = min(rise[::-1], key=E.__getitem__)
    return [int(i), int(max(((E[j] - E[i]) / max(_eta(K, i, j), 1e-12) ** 0.5, j) for j in fall if E[j] > E[i])[1])]


def wrong_choose_pair__downhill_partners_allowed(alpha, y, K, E, C):
    return _choose(alpha, y, K, E, C, uphill=False)


def wrong_choose_pair__constant_diagonal(alpha, y, K, E, C):
    return _choose(alpha, y, K, E, C, eta=lambda K, i: np.abs(2 * K[i, i] - 2 * K[i]))


def _smo(K, y, C, steps, tol=1e-3, second_order=True, stop_when_flat=False):
    top, alpha, E = C / len(y), np.zeros(len(y)), -np.array(y, float)
    for _ in range(steps):
        rise, fall = _room(alpha, y, C)
        i, j = np.where(rise, E, np.inf).argmin(), np.where(fall, E, -np.inf).argmax()
        if E[j] - E[i] < tol:
            break
        if second_order:
            i, j = _choose(alpha, y, K, E, C)
        if stop_when_flat and _eta(K, i, j) < 1e-12:
            break
        t = min(
            (E[j] - E[i]) / max(_eta(K, i, j), 1e-12),
            top - alpha[i] if y[i] > 0 else alpha[i],
            alpha[j] if y[j] > 0 else top - alpha[j],
        )
        alpha[i] += y[i] * t
        alpha[j] -= y[j] * t
        E += t * (K[i] - K[j])
    return alpha


def right_fit_smo__maximal_violating_pair(K, y, C):
    return _smo(K, y, C, 10**9, second_order=False).tolist()


def right_fit_smo__best_clipped_gain_of_all_pairs(K, y, C):
    top, votes = C / len(y), np.zeros(len(y))
    low, high = np.minimum(0, y * top), np.maximum(0, y * top)
    eta = np.maximum(np.add.outer(np.diag(K), np.diag(K)) - 2 * K, 1e-12)
    while True:
        E = K @ votes - y
        slope, room = E[None] - E[:, None], np.minimum.outer(high - votes, votes - low)
        if slope[room > 1e-9].max() < 1e-3:
            return np.abs(votes)
        t = np.clip(slope / eta, 0, room.clip(0))
        i, j = np.unravel_index((slope * t - eta * t * t / 2).argmax(), t.shape)
        votes[i] += t[i, j]
        votes[j] -= t[i, j]


def wrong_fit_smo__two_hundred_steps(K, y, C):
    return _smo(K, y, C, 200, second_order=False)


def wrong_fit_smo__stops_on_flat_pair(K, y, C):
    return _smo(K, y, C, 10**5, stop_when_flat=True)
