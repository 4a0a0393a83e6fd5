"""The server in real editors. Opt in with `pytest -m editor`; docs/editors.md says what to install."""

import contextlib
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.projects import GUARD, REPOSITORY

SCRIPT = ".claude/hooks/hook.sh"
EXIT_1 = "exit-1-does-not-block"
DRAFT = GUARD.replace("exit 2", "exit 2 # draft")  # has no findings; the tests type over this line
EXTENSION = REPOSITORY / "editors/vscode"
VSCODE_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.hover.above": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "json.schemaDownload.enable": False,
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Dark Modern",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


def run(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_for(what, condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return result


@pytest.fixture
def environment(project, tmp_path):
    """Has the hooklint under test first on PATH, and none of the user's editor configuration."""
    wanted = os.environ.get("HOOKLINT")
    found = shutil.which(wanted) if wanted else shutil.which("hooklint", path=Path(sys.executable).parent)
    assert found, "install hooklint beside this Python, or set $HOOKLINT to its absolute path"
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/hooklint").symlink_to(found)
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "VSCODE_", "NVIM", "PORT"))
    }
    return kept | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.editor
def test_neovim_shows_and_fixes_exit_1(project, environment, tmp_path):
    nvim = program("nvim")
    project.script(DRAFT)
    [snippet] = re.findall(r"```lua\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "init.lua").write_text(snippet)
    steps = shutil.copy(REPOSITORY / "tests/editors/quick_fix.lua", tmp_path)

    seen = run(nvim, "--headless", "-n", "-u", tmp_path / "init.lua", SCRIPT, "-S", steps, env=environment)

    assert json.loads(seen)["diagnostics"] == [{"code": EXIT_1, "line": 4}]
    assert project.read(SCRIPT) == GUARD


@contextlib.contextmanager
def code_server(executable, folder, environment, *flags):
    """Serves VS Code with the extension on a free loopback port. Gives the address and the password."""
    (folder / "data/User").mkdir(parents=True)
    (folder / "data/User/settings.json").write_text(json.dumps(VSCODE_SETTINGS))
    password = secrets.token_hex(16)
    environment = environment | {"EXTENSIONS_GALLERY": "{}", "PASSWORD": password}  # no marketplace
    command = [executable, "--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    command += ["--disable-telemetry", "--disable-update-check"]
    run(*command, "--install-extension", EXTENSION / "hooklint.vsix", env=environment)
    command += ["--bind-addr", "127.0.0.1:0", "--disable-proxy", *flags]
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment, start_new_session=True
        )
    try:
        yield (
            wait_for(f"an address in {log}", lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0],
            password,
        )
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its extension host and the language server
        process.wait()


def open_script(page, address, password, root):
    page.goto(f"{address}/login")
    page.locator("input[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/login" not in url)
    page.goto(f"{address}/?{urlencode({'folder': root})}")
    for name in SCRIPT.split("/"):
        page.locator(".explorer-folders-view").get_by_text(name, exact=True).click(timeout=60_000)


@pytest.mark.editor
def test_vscode_shows_and_fixes_exit_1(project, environment, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    server, npm = program("code-server"), program("npm")
    chromium = program("chromium", "chromium-browser", "google-chrome")
    if not (EXTENSION / "node_modules").is_dir():
        pytest.skip("run `npm install` in editors/vscode first")
    if node := shutil.which("node", path=Path(server).parent):
        (tmp_path / "bin/node").symlink_to(node)  # conda's code-server takes the first on PATH, but needs its own
    run(npm, "run", "package", "--no-update-notifier", cwd=EXTENSION, env=environment)
    project.script(DRAFT)
    (project.root / ".venv").mkdir()
    (project.root / ".venv/bin").symlink_to(tmp_path / "bin")  # VS Code takes its PATH from a login shell

    with (
        code_server(server, tmp_path / "vscode", environment, "--disable-workspace-trust") as (address, password),
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS) as browser,
    ):
        page = browser.new_page(viewport={"width": 1200, "height": 700}, device_scale_factor=2)
        open_script(page, address, password, project.root)
        page.locator(".view-line", has_text="draft").click()
        page.keyboard.press("End")
        page.keyboard.press("Shift+Home")
        page.keyboard.type("exit 1", delay=50)

        squiggle = page.locator(".squiggly-error, .squiggly-warning")
        playwright.expect(squiggle).to_have_count(1, timeout=30_000)
        page.keyboard.press("ControlOrMeta+K")
        page.keyboard.press("ControlOrMeta+I")
        hover = page.locator(".monaco-hover", has_text=EXIT_1)
        hover.get_by_text(re.compile("^Quick Fix")).wait_for()
        if picture := os.environ.get("HOOKLINT_SCREENSHOT"):
            editor, box = page.locator(".editor-group-container").bounding_box(), hover.bounding_box()
            size = {
                "width": box["x"] + box["width"] + 16 - editor["x"],
                "height": box["y"] + box["height"] + 16 - editor["y"],
            }
            page.screenshot(path=picture, clip=editor | size)

        page.keyboard.press("Escape")
        page.keyboard.press("ControlOrMeta+.")
        page.locator(".action-widget .monaco-list-row.focused", has_text="Exit with 2").wait_for()
        page.keyboard.press("Enter")
        playwright.expect(squiggle).to_have_count(0, timeout=30_000)
        page.keyboard.press("ControlOrMeta+S")
        wait_for("the saved fix", lambda: project.read(SCRIPT) == GUARD)
