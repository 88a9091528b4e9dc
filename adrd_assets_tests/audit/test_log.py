import pytest

from adrd_assets.audit import log
from resources.study_folder import StudyFolder


@pytest.fixture
def study(tmp_path):
    study = StudyFolder(tmp_path)
    for number in range(4):
        log.record(study, "export", table=f"table{number}", padding="x" * 50_000 * number)
    return study


def rewrite(study, change):
    path = log.path_of(study)
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def test_an_untouched_log_verifies(study):
    assert log.find_faults(study) == []
    assert [entry["number"] for entry in log.read(study)] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: [line.replace(b"table1", b"table9") for line in lines],
        lambda lines: [line.replace(b"table3", b"table9") for line in lines],
        lambda lines: lines[1:],
        lambda lines: lines[:2] + lines[3:],
        lambda lines: lines[:-1],
        lambda lines: [],
        lambda lines: [lines[1], lines[0], *lines[2:]],
        lambda lines: [*lines, b"{}\n"],
    ],
)
def test_any_change_is_found_and_later_entries_do_not_hide_it(study, change):
    rewrite(study, change)
    assert log.find_faults(study)
    log.record(study, "export")
    assert log.find_faults(study)


def test_a_write_cut_short_is_no_fault(study):
    rewrite(study, lambda lines: [*lines, b'{"number": 5, "ti'])
    assert log.find_faults(study) == []
    log.record(study, "export")
    assert log.find_faults(study) == []
    assert len(log.read(study)) == 5
