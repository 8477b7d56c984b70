"""Model-written answers to lesson 10, from the student's notebook alone. benchmarks/verdicts.py judges them."""

import numpy as np


def right_smo_errors__product(alpha, y, K):
    return K @ (alpha * y) - y


def right_smo_errors__loop(alpha, y, K):
    return [sum(alpha * y * row) - label for row, label in zip(K, y, strict=False)]


def wrong_smo_errors__label_outside(alpha, y, K):
    return K @ alpha * y - y


def wrong_smo_errors__gradient(alpha, y, K):
    return y * (K @ (alpha * y)) - 1


def wrong_smo_errors__prediction(alpha, y, K):
    return np.sign(K @ (alpha * y)) - y


def _ends(a, b, same, top):
    return (max(0, a + b - top), min(top, a + b)) if same else (max(0, b - a), min(top, top + b - a))


def right_segment_ends__platt(alpha, y, i, j, C):
    return _ends(alpha[i], alpha[j], y[i] == y[j], C / len(y))


def right_segment_ends__walls_of_i(alpha, y, i, j, C):
    top = C / len(y)
    return np.sort(np.clip(alpha[j] + y[i] * y[j] * (alpha[i] - np.array([0, top])), 0, top))


def wrong_segment_ends__box_is_c(alpha, y, i, j, C):
    return _ends(alpha[i], alpha[j], y[i] == y[j], C)


def wrong_segment_ends__range_of_i(alpha, y, i, j, C):
    return _ends(alpha[j], alpha[i], y[i] == y[j], C / len(y))


def wrong_segment_ends__low_always_zero(alpha, y, i, j, C):
    return 0, right_segment_ends__platt(alpha, y, i, j, C)[1]


def wrong_segment_ends__same_means_positive(alpha, y, i, j, C):
    return _ends(alpha[i], alpha[j], y[i] + y[j] > 0, C / len(y))


def _eta(K, i, j):
    return np.maximum(K[i, i] - 2 * K[i, j] + K[j, j], 1e-12)


def _follow(alpha, y, i, j, new):
    return alpha[i] + y[i] * y[j] * (alpha[j] - new), new


def right_pair_step__clip(alpha, y, K, E, i, j, L, H):
    return _follow(alpha, y, i, j, np.clip(alpha[j] - y[j] * (E[j] - E[i]) / _eta(K, i, j), L, H))


def right_pair_step__candidates_in_place(alpha, y, K, E, i, j, L, H):
    eta, slope = K[i, i] - 2 * K[i, j] + K[j, j], E[j] - E[i]
    steps = [y[j] * (alpha[j] - end) for end in (L, H)]
    if eta > 0 and min(steps) < slope / eta < max(steps):
        steps.append(slope / eta)
    t = max(steps, key=lambda t: slope * t - eta * t * t / 2)
    alpha[i] += y[i] * t
    alpha[j] -= y[j] * t
    return alpha[[i, j]]


def wrong_pair_step__skips_twins(alpha, y, K, E, i, j, L, H):
    if _eta(K, i, j) <= 1e-12:
        return alpha[i], alpha[j]
    return right_pair_step__clip(alpha, y, K, E, i, j, L, H)


def right_pair_step__twins_go_high(alpha, y, K, E, i, j, L, H):
    if _eta(K, i, j) <= 1e-12:
        return _follow(alpha, y, i, j, H)
    return right_pair_step__clip(alpha, y, K, E, i, j, L, H)


def wrong_pair_step__i_unclipped(alpha, y, K, E, i, j, L, H):
    t = (E[j] - E[i]) / _eta(K, i, j)
    return alpha[i] + y[i] * t, np.clip(alpha[j] - y[j] * t, L, H)


def wrong_pair_step__clips_t(alpha, y, K, E, i, j, L, H):
    t = np.clip((E[j] - E[i]) / _eta(K, i, j), L, H)
    return alpha[i] + y[i] * t, alpha[j] - y[j] * t


def right_updated_errors__rows(E, y, K, i, j, change_i, change_j):
    return E + change_i * y[i] * K[i] + change_j * y[j] * K[j]


def right_updated_errors__in_place(E, y, K, i, j, change_i, change_j):
    for k in range(len(E)):
        E[k] += change_i * y[i] * (K[k, i] - K[k, j])
    return E


def wrong_updated_errors__all_labels(E, y, K, i, j, change_i, change_j):
    return E + y * (change_i * K[i] + change_j * K[j])


def wrong_updated_errors__minus_j(E, y, K, i, j, change_i, change_j):
    return E + change_i * y[i] * K[i] - change_j * y[j] * K[j]


def wrong_updated_errors__pair_only(E, y, K, i, j, change_i, change_j):
    E[[i, j]] = right_updated_errors__rows(E, y, K, i, j, change_i, change_j)[[i, j]]
    return E


def _room(alpha, y, C, tiny=1e-9):
    below, above = alpha < C / len(y) - tiny, alpha > tiny
    return np.where(y > 0, below, above), np.where(y > 0, above, below)


def _gap(E, rise, fall):
    return E[fall].max() - E[rise].min()


def right_kkt_gap__masks(alpha, y, E, C):
    return _gap(E, *_room(alpha, y, C))


def right_kkt_gap__votes(alpha, y, E, C):
    votes, wall = alpha * y, y * C / len(y)
    low = min(e for e, v, w in zip(E, votes, wall, strict=False) if max(w, 0) - v > 1e-9)
    return max(e for e, v, w in zip(E, votes, wall, strict=False) if v - min(w, 0) > 1e-9) - low


def wrong_kkt_gap__exact_walls(alpha, y, E, C):
    return _gap(E, *_room(alpha, y, C, 0))


def wrong_kkt_gap__masks_multiplied(alpha, y, E, C):
    rise, fall = _room(alpha, y, C)
    return (E * fall).max() - (E * rise).min()


def wrong_kkt_gap__fall_is_not_rise(alpha, y, E, C):
    rise, _ = _room(alpha, y, C)
    return _gap(E, rise, ~rise)


def wrong_kkt_gap__tolerance_at_zero_only(alpha, y, E, C):
    return _gap(E, *_room(np.where(alpha < 1e-9, 0, alpha), y, C, 0))


def _pair(alpha, y, K, E, C, gain=lambda slope, eta: slope**2 / eta, uphill=True, tiny=1e-9):
    rise, fall = _room(alpha, y, C, tiny)
    i = np.argmin(np.where(rise, E, np.inf))
    allowed = fall & (E[i] < E) if uphill else fall
    return i, np.argmax(np.where(allowed, gain(E - E[i], _eta(K, i, np.arange(len(y)))), -np.inf))


def right_choose_pair__masks(alpha, y, K, E, C):
    return _pair(alpha, y, K, E, C)


def right_choose_pair__last_of_ties(alpha, y, K, E, C):
    rise, fall = (np.flatnonzero(mask)[::-1].tolist() for mask in _room(alpha, y, C))
    i = min(rise, key=lambda k: E[k])
    return [i, max((k for k in fall if E[k] > E[i]), key=lambda k: (E[k] - E[i]) ** 2 / (2 * _eta(K, i, k)))]


def wrong_choose_pair__not_squared(alpha, y, K, E, C):
    return _pair(alpha, y, K, E, C, gain=lambda slope, eta: slope / eta)


def wrong_choose_pair__downhill_too(alpha, y, K, E, C):
    return _pair(alpha, y, K, E, C, uphill=False)


def wrong_choose_pair__skips_twins(alpha, y, K, E, C):
    return _pair(alpha, y, K, E, C, gain=lambda slope, eta: slope**2 / eta * (eta > 1e-12))


def wrong_choose_pair__exact_walls(alpha, y, K, E, C):
    return _pair(alpha, y, K, E, C, tiny=0)


def wrong_choose_pair__index_in_subset(alpha, y, K, E, C):
    i, j = _pair(alpha, y, K, E, C)
    return i, np.sum((_room(alpha, y, C)[1] & (E[i] < E))[:j])


def _smo(K, y, C, choose=_pair, step=right_pair_step__clip, tol=1e-3, most=20000, stale=False):
    alpha, E = np.zeros(len(y)), -1.0 * y
    for _ in range(most):
        if right_kkt_gap__masks(alpha, y, E, C) < tol:
            break
        i, j = choose(alpha, y, K, E, C)
        old = alpha[[i, j]]
        alpha[[i, j]] = step(alpha, y, K, E, i, j, *right_segment_ends__platt(alpha, y, i, j, C))
        if (old == alpha[[i, j]]).all():
            break
        if not stale:
            E = right_updated_errors__rows(E, y, K, i, j, *(alpha[[i, j]] - old))
    return alpha


def right_fit_smo__parts(K, y, C):
    return _smo(K, y, C)


def right_fit_smo__steepest_pair(K, y, C):
    return list(_smo(K, y, C, choose=lambda *state: _pair(*state, gain=lambda slope, eta: slope)))


def right_fit_smo__random_pairs(K, y, C):
    rng, alpha, E = np.random.default_rng(0), np.zeros(len(y)), -1.0 * y
    while right_kkt_gap__masks(alpha, y, E, C) >= 1e-3:
        i, j = rng.choice(len(y), 2, replace=False)
        alpha[[i, j]] = right_pair_step__clip(alpha, y, K, E, i, j, *right_segment_ends__platt(alpha, y, i, j, C))
        E = right_smo_errors__product(alpha, y, K)
    return alpha


def wrong_fit_smo__n_steps(K, y, C):
    return _smo(K, y, C, most=len(y))


def wrong_fit_smo__box_is_c(K, y, C):
    return _smo(K, y, C * len(y))


def wrong_fit_smo__skips_twins(K, y, C):
    return _smo(K, y, C, step=wrong_pair_step__skips_twins)


def wrong_fit_smo__stale_cache(K, y, C):
    return _smo(K, y, C, stale=True)
