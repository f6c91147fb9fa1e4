"""Which class each photo belongs to, going by its folders or by its file's name.

Usually each folder is a class: cat/1.jpg, dog/1.jpg. But folders that hold the same subfolders are
sets, whatever they are called, and then the subfolders are the classes: train/cat/1.jpg,
test/cat/1.jpg. The files' names may also give the classes: cat1.jpg, dog1.jpg. Where the paths
allow more than one reading, all are returned, and the caller asks if more than one is plausible.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from neurosim.language import InputError, tr
from neurosim.language.name_order import natural_key
from neurosim.language.user_text import first_few

# A photo's folders, from the outermost, and then its file's name.
Parts = tuple[str, ...]
# For each folder, by its name in lower case, the rest of the paths of the photos inside it.
Folders = dict[str, list[Parts]]

# Teachable Machine keeps a class's photos under names such as "cat-!-12.jpg".
_TEACHABLE_MARK = "-!-"
# What is left of a file's name, in the order in which they are tried.
_NAME_PATTERNS = (
    # Without its last number: "cat.12", "class 2 (12)".
    re.compile(r"(.*?)[ ._#(-]*\d*\)?", re.DOTALL),
    # Without all the numbers around it: "12_cat", "cat_2026-01-31_1200".
    re.compile(r"[\d ._#()-]*(.*?)[\d ._#()-]*", re.DOTALL),
)
_LONGEST_NAME = 255
# Cameras, phones and browsers give these names, and dates, to photos of anything.
_AUTOMATIC_NAME = re.compile(
    r"\d{4}|^(img|_?dsc[nf]?|pxl|gopr|win|p|pic|pictures?|images?|photos?|downloads?|screen ?shot"
    r"|whatsapp|untitled|unnamed|foto|immagin[ei]|schermata|istantanea|senza titolo)(?![^\W\d_])",
    re.IGNORECASE,
)
_SET_NAME = re.compile(
    r"(train(ing)?|test(ing)?|val(id(ation|azione)?)?|addestramento|verifica)(.?set)?",
    re.IGNORECASE,
)
# Files' names give classes only if this share of the files has such a name.
_LEAST_NAMED_SHARE = 0.9
# A training set is usually at least so many times larger than a test set. Classes seldom are.
_UNEVEN_RATIO = 2


class Sorting(NamedTuple):
    """One way of sorting photos into two or more classes."""

    # Each photo's class, or None if it has none.
    classes: list[str | None]
    is_plausible: bool
    # What the user is told about it, unless it is simply a class for each folder.
    note: str = ""
    is_by_file_name: bool = False

    @property
    def names(self) -> list[str]:
        """The names of the classes, in their natural order."""
        return sorted({name for name in self.classes if name}, key=natural_key)


def sortings_of(photos: Sequence[Parts]) -> list[Sorting]:
    """Return each way of sorting these photos. If there is any, at least one is plausible."""
    paths = [(*parts[:-1], *parts[-1].rsplit(_TEACHABLE_MARK, 1)) for parts in photos]
    depth = _wrapper_depth(paths)
    folders = _group_by_folder(paths)
    if len(folders) < 2:
        return [_by_file_name(paths, is_plausible=True)] if _mostly_named(paths) else []
    sortings = [Sorting(_by_folder(paths, depth, folders), is_plausible=True)]
    while sets := _sets_among(folders):
        subfolders = _merged(sets.values())
        # With a third level, nothing says whether it is the first or the last that only groups.
        is_certain = len(sortings) == 1 and _are_surely_sets(sets, folders)
        if is_certain:
            sortings[0] = sortings[0]._replace(is_plausible=False)
        note = tr(
            "The classes are the subfolders of {folders}. The pictures are split into sets afresh.",
            folders=first_few([name for name in sortings[-1].names if _folded(name) in sets]),
        )
        depth += 1
        folders = subfolders
        sortings.append(Sorting(_by_folder(paths, depth, folders), is_plausible=True, note=note))
    if _share_file_names(folders):
        sortings.append(_by_file_name(paths, is_plausible=_are_uneven(folders.values())))
    plausible = [sorting for sorting in sortings if sorting.is_plausible]
    if len(plausible) > 1 or not all(map(_SET_NAME.fullmatch, plausible[0].names)):
        return sortings
    # Whatever their shape suggests, "train" and "test" are hardly the classes.
    if len(sortings) > 1:
        return [sorting._replace(is_plausible=not sorting.is_plausible) for sorting in sortings]
    subfolders = _merged(map(_group_by_folder, folders.values()))
    inner = Sorting(_by_folder(paths, depth + 1, subfolders), is_plausible=True)
    return [*sortings, inner] if len(subfolders) > 1 else sortings


def chosen_sorting(sortings: Sequence[Sorting], classes_like: str | None) -> Sorting:
    """Return the sorting that has a class of this name or, with no name, the only plausible one.

    Otherwise raise an InputError that gives the flag for each.
    """
    if classes_like is None:
        offered = found = [sorting for sorting in sortings if sorting.is_plausible]
        cause = tr("The pictures can be sorted into classes in more than one way.")
    else:
        offered = [*sortings]
        found = [
            candidate
            for candidate in sortings
            if _folded(classes_like) in map(_folded, candidate.names)
        ]
        cause = tr("“{name}” does not pick out one way of sorting the pictures.", name=classes_like)
    if len(found) != 1:
        raise InputError(
            "\n".join([cause, *(flag_advice(candidate, sortings) for candidate in offered)])
        )
    return found[0]


def flag_advice(sorting: Sorting, sortings: Sequence[Sorting]) -> str:
    """Return a sentence on the flag that picks this sorting, by a class that the others lack."""
    taken = {_folded(name) for other in sortings if other is not sorting for name in other.names}
    example = min(sorting.names, key=lambda name: _folded(name) in taken)
    return tr(
        "For the classes {classes}, add --classes-like {example}.",
        classes=first_few(sorting.names),
        example=example if re.fullmatch(r"\w[\w.-]*", example) else f'"{example}"',
    )


def shared_folder(photos: Sequence[Parts]) -> str:
    """Return the name of the innermost folder that holds all these photos, or "" if none does."""
    name = ""
    for level in zip(*(parts[:-1] for parts in photos), strict=False):
        if len(set(level)) > 1:
            break
        name = level[0]
    return name


def _folded(name: str) -> str:
    """Return a name in lower case and with single spaces, as names are compared."""
    return " ".join(name.split()).casefold()


def _wrapper_depth(paths: Sequence[Parts]) -> int:
    """Count the folders around these photos that have no other folder beside them."""
    depth = 0
    while len({_folded(parts[depth]) for parts in paths if len(parts) > depth + 1}) == 1:
        depth += 1
    return depth


def _group_by_folder(paths: Sequence[Parts]) -> Folders:
    """Group the paths by the first level at which there are several folders."""
    depth = _wrapper_depth(paths)
    folders: Folders = {}
    for parts in paths:
        if len(parts) > depth + 1 and (name := _folded(parts[depth])):
            folders.setdefault(name, []).append(parts[depth + 1 :])
    return folders


def _merged(sets: Iterable[Folders]) -> Folders:
    """Join the folders of several sets, so that those with the same name become one."""
    merged = Folders()
    for subfolders in sets:
        for name, paths in subfolders.items():
            merged.setdefault(name, []).extend(paths)
    return merged


def _sets_among(folders: Folders) -> dict[str, Folders]:
    """Return the folders that may be sets, each with its subfolders."""
    divided = {}
    for name, paths in folders.items():
        subfolders = _group_by_folder(paths)
        if len(subfolders) >= 2 and sum(map(len, subfolders.values())) > len(paths) / 2:
            divided[name] = subfolders
    counts = Counter(name for subfolders in divided.values() for name in subfolders)
    sets = {}
    for name, subfolders in divided.items():
        shared = sum(counts[subfolder] > 1 for subfolder in subfolders)
        # A set may lack some of the classes. One alone may stand beside photos to be predicted.
        if shared >= 2 or len(divided) == 1:
            sets[name] = subfolders
    others = len(folders) - len(sets)
    return sets if others <= max(len(sets), len(counts)) else {}


def _are_surely_sets(sets: dict[str, Folders], folders: Folders) -> bool:
    """Say whether no one would take these folders for classes.

    They might be if they are not most of the folders, or if it is their subfolders that differ in
    size as sets do, as in cat/train and cat/test.
    """
    if len(sets) <= len(folders) / 2:
        return False
    subfolders = _merged(sets.values())
    return _are_uneven(folders[name] for name in sets) or not _are_uneven(subfolders.values())


def _are_uneven(folders: Iterable[list[Parts]]) -> bool:
    """Say whether these folders differ in size as much as a training set and a test set do."""
    sizes = [len(paths) for paths in folders]
    return max(sizes) >= _UNEVEN_RATIO * min(sizes)


def _by_folder(paths: Sequence[Parts], depth: int, names: Collection[str]) -> list[str | None]:
    """Give each photo the first of its folders, from this depth on, that has one of these names."""
    return _spelled_alike(
        next((folder for folder in parts[depth:-1] if _folded(folder) in names), None)
        for parts in paths
    )


def _by_file_name(paths: Sequence[Parts], is_plausible: bool) -> Sorting:
    note = tr("The classes are taken from the names of the files.")
    return Sorting(_classes_in_names(paths), is_plausible, note, is_by_file_name=True)


def _classes_in_names(paths: Sequence[Parts]) -> list[str | None]:
    """Return the class in each file's name. A name that only one file has is no class."""
    stems = [parts[-1].rsplit(".", 1)[0][:_LONGEST_NAME] for parts in paths]
    best: list[str | None] = [None] * len(paths)
    for pattern in _NAME_PATTERNS:
        names = _spelled_alike(_name_in(stem, pattern) for stem in stems)
        counts = Counter(names)
        classes = [name if counts[name] > 1 else None for name in names]
        if len(set(classes) - {None}) >= 2 and classes.count(None) < best.count(None):
            best = classes
    return best


def _name_in(stem: str, pattern: re.Pattern[str]) -> str | None:
    """Return what a pattern leaves of a file's name, unless a camera or a browser gave it."""
    found = pattern.fullmatch(stem)
    return found[1] if found and not _AUTOMATIC_NAME.search(found[1]) else None


def _mostly_named(paths: Sequence[Parts]) -> bool:
    """Say whether nearly all of these files have a class in their names."""
    named = len(paths) - _classes_in_names(paths).count(None)
    return named > 0 and named >= _LEAST_NAMED_SHARE * len(paths)


def _share_file_names(folders: Folders) -> bool:
    """Say whether the names in the largest folder give classes, to which the others add none."""
    largest = max(folders.values(), key=len)
    if not _mostly_named(largest):
        return False
    all_paths = [parts for paths in folders.values() for parts in paths]
    classes = set(_classes_in_names(all_paths)) - {None}
    return 2 <= len(classes) <= len(set(_classes_in_names(largest)) - {None})


def _spelled_alike(names: Iterable[str | None]) -> list[str | None]:
    """Write names that differ only in case or in spaces as the first of them is written."""
    spellings: dict[str, str] = {}
    spelled = []
    for name in names:
        tidy = " ".join((name or "").split())
        spelled.append(spellings.setdefault(tidy.casefold(), tidy) or None)
    return spelled
