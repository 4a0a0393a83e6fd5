"""A test that needs what this system lacks is skipped, and says what that is. See docs/testing-platforms.md."""

import os
import shutil
import sys
import tempfile
from functools import cache

POSIX, WINDOWS, LINKS, MODES = "a POSIX system", "Windows", "symbolic links", "file modes"
_POSIX_PROGRAMS = ("bash", "sh", "ps", "sed", "grep", "awk")  # on Windows these names start WSL, or ports that differ
_PROGRAMS = ("git", "jq", "node", "pwsh", *_POSIX_PROGRAMS)

# What a test needs that does not show in what it does. The key is the start of its id, below tests/.
DECLARED = {
    "windows/": WINDOWS,
    "cli/test_habits.py::test_a_filter_picks_cases_by_name": POSIX,
    "cli/test_habits.py::test_junit": POSIX,
    "cli/test_habits.py::test_a_first_test_file_passes_until_a_guard_breaks": POSIX,
    "dryrun/test_honest_results.py::test_a_failed_hook_fails_the_case_unless_expected": POSIX,
    "engine/test_signals.py": POSIX,
    "permissions/test_decide.py::test_run_takes_env_only_from_files_that_the_client_loads": POSIX,
    "permissions/test_decide.py::test_a_plugins_timeout_does_not_raise_the_budget_at_the_end_of_a_session": POSIX,
    "permissions/test_decide.py::test_exec_form_gets_a_plugins_option_that_has_a_value": POSIX,
    "test_conformance.py::test_fault_is_caught[missing-script/versioned-install-path]": POSIX,
    "engine/test_writing.py::test_only_the_user_sends_a_file_elsewhere": POSIX,
    "permissions/test_recorded_decisions.py": POSIX,
    "project/test_ordinary_files.py::test_a_crlf_shell_script_is_still_analysed": POSIX,
    "engine/test_fixes.py::test_encoding_line_ends_mode_and_links_stay": MODES,
    "engine/test_fixes.py::test_the_execute_bit_is_set_on_disk_and_in_the_index": MODES,
    "engine/test_gate.py::test_a_locked_index_is_no_success": MODES,
    "lsp/test_server.py::test_creating_deleting_and_chmod_are_noticed_without_a_watcher": MODES,
    "test_conformance.py::test_fault_is_caught[overbroad-deny-rule/example-file]": "git",
}


def _can_make_links():
    """Windows may refuse, and wine 8 reports success and makes none."""
    with tempfile.TemporaryDirectory() as folder:
        link = os.path.join(folder, "link")
        try:
            os.symlink("target", link)
        except OSError:
            return False
        return os.path.islink(link)


@cache
def has(need):
    """`need` is one of the four features above, or the name of a program."""
    if need == LINKS:
        return _can_make_links()
    if need in (POSIX, MODES, WINDOWS):
        return (os.name == "nt") == (need == WINDOWS)
    return shutil.which(need) is not None and (need not in _POSIX_PROGRAMS or has(POSIX))


def require(*needs):
    import pytest  # not at the top: the benchmark and the fuzzer import this module too

    for need in needs:
        if not has(need):
            pytest.skip(f"needs {need}", allow_module_level=True)


def require_declared(test_id):
    require(*(need for start, need in DECLARED.items() if test_id.startswith(f"tests/{start}")))


def skip_at_first_use():
    """From now on, making a link or starting a program by name skips the test where that cannot work."""
    missing = {need for need in (LINKS, *_PROGRAMS) if not has(need)}

    def audit(event, arguments):
        if event == "os.symlink" and not str(arguments[1]).endswith("current"):  # pytest links its own folders so
            require(LINKS)
        elif event == "subprocess.Popen":
            words = arguments[1].split() if isinstance(arguments[1], str) else arguments[1]  # Windows has one line
            require(*missing.intersection(words[:1]))

    if missing:
        sys.addaudithook(audit)
