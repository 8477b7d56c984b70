"""From what a download says of a sender to a student, through the roster if there is one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from svmlab_grader.intake.layouts import Sender
from svmlab_grader.intake.roster import Listed
from svmlab_grader.intake.students import Directory, Student, name_keys, safe_id, tagged


@dataclass(frozen=True, slots=True)
class Identified:
    student: Student
    time: str = ""  # from Moodle's worksheet
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


class Register:
    def __init__(self, roster: Sequence[Listed]) -> None:
        self._roster = roster
        self._ids = {listed.student.id for listed in roster}
        self._directory = Directory([(listed.student, listed.aliases) for listed in roster])
        self._groups = defaultdict(list)
        for listed in roster:
            if listed.group:
                self._groups[_group_key(listed.group)].append(listed)

    def identify(self, senders: Iterable[Sender]) -> dict[Sender, list[Identified]]:
        """The students behind each sender of one download: several where the roster lists a group's members."""
        found = {sender: self._students(sender) for sender in dict.fromkeys(senders)}
        # Senders whom the LMS tells apart must not become one student.
        holders = defaultdict(set)
        for sender, students in found.items():
            if sender.source not in ("folder", "nbgrader") and not self._members(sender):
                holders[sender.source, students[0].student.id].add(_identity(sender))
        for sender, (first, *others) in found.items():
            if not others and len(holders.get((sender.source, first.student.id), ())) > 1:
                found[sender] = [self._namesake(sender)]
        return found

    def _members(self, sender: Sender) -> list[Listed]:
        return self._groups.get(_group_key(sender.name or sender.id), [])

    def _students(self, sender: Sender) -> list[Identified]:
        own = _as_sent(sender)
        if not self._roster:
            return [Identified(own)]
        if members := self._members(sender):
            note = f"The submission of {members[0].group}, graded for each of its {len(members)} members."
            return [Identified(listed.student, listed.time, (note,)) for listed in members]

        clues = replace(own, name=own.name or sender.id)
        numbers = self._directory.find(replace(clues, id=safe_id(sender.username)) if sender.username else clues)
        fits = [self._roster[number] for number in numbers or self._directory.find(clues)]
        if len(fits) != 1:
            doubt = f"{clues.name} is not on the roster."
            if fits:
                doubt = f"{clues.name} could be any of these students: {', '.join(fit.student.id for fit in fits[:9])}."
            return [Identified(self._off_roster(own, sender), doubts=(doubt,))]

        (listed,) = fits
        student = replace(listed.student, lms_id=sender.lms_id or listed.student.lms_id)
        same_lms_id = bool(sender.lms_id) and sender.lms_id == listed.student.lms_id
        notes: tuple[str, ...] = ()
        doubts: tuple[str, ...] = ()
        if sender.source == "canvas" and student.name and not name_keys(sender.name) & name_keys(student.name):
            message = f"The file is named for {sender.name}. If that is a group, only this member is known."
            notes, doubts = (
                ((message,), ()) if same_lms_id else ((), (f"Only the number fits {student.name}. {message}",))
            )
        # A worksheet with other participant numbers is another assignment's, and so are its times.
        return [Identified(student, listed.time if same_lms_id else "", notes, doubts)]

    def _off_roster(self, student: Student, sender: Sender) -> Student:
        return replace(student, id=tagged(student.id, repr(_identity(sender)))) if student.id in self._ids else student

    def _namesake(self, sender: Sender) -> Identified:
        student = _as_sent(sender)
        if sender.source == "moodle":
            student = replace(student, id=safe_id(f"{sender.id} {sender.lms_id}"))
        elif student.id == safe_id(sender.lms_id) or sender.email:
            student = replace(student, id=tagged(student.id, repr(_identity(sender))))
        shared = f"Another sender in this download is also {sender.name or sender.id}."
        if self._roster:
            doubt = f"{shared} The roster does not tell them apart."
            return Identified(self._off_roster(student, sender), doubts=(doubt,))
        return Identified(student, notes=(f"{shared} With a roster, each keeps one id through the term.",))


def _as_sent(sender: Sender) -> Student:
    return Student(safe_id(sender.id), sender.name, sender.email, sender.lms_id)


def _identity(sender: Sender) -> tuple[str, ...]:
    return sender.id, sender.lms_id, sender.name, sender.email, sender.username


def _group_key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
