"""JavaScript and TypeScript where the input is not known. The differential test has the known runs."""

import json

import pytest

from hooklint.scripts.analysis import World
from hooklint.scripts.domain import effects
from tests.scripts.analyses import analyse, gaps, results

READ = 'const fs = require("fs"); const input = JSON.parse(fs.readFileSync(0, "utf8"));\n'
CHECK = "if (/rm/.test(input.tool_input.command)) process.exit(2);"


def statuses(analysis):
    return {outcome.status for outcome in analysis.usual}


def fields(analysis):
    return {".".join(read.name) for read in analysis.reads_of("input")}


@pytest.mark.parametrize(
    "reading",
    [
        'let raw = ""; for await (const chunk of process.stdin) raw += chunk;',
        "const all = []; for await (const chunk of process.stdin) all.push(chunk); const raw = Buffer.concat(all);",
        'const raw = await (await import("node:stream/consumers")).text(process.stdin);',
        'let raw = ""; for await (const l of (await import("readline")).createInterface(process.stdin)) raw += l;',
        """const raw = await new Promise((resolve) => {
          let text = "", done = false;
          const finish = () => { if (!done) { done = true; clearTimeout(timer); resolve(text) } };
          const timer = setTimeout(finish, 5000);
          process.stdin.on("data", (chunk) => { text += chunk.toString().substring(0, 1048576 - text.length) });
          process.stdin.on("end", finish).on("error", () => resolve(""));
        });""",
        """const late = new Promise((resolve) => setTimeout(() => resolve("{}"), 3000).unref());
        const raw = await Promise.race([new Response(process.stdin).text(), late]);""",
        r"""const raw = (await import("fs")).readFileSync(0).toString().replace(/^\uFEFF/, "").trim();""",
        """const fs = await import("fs"), buffer = Buffer.alloc(65536); let raw = "", count;
        while ((count = fs.readSync(0, buffer)) > 0) raw += buffer.toString("utf8", 0, count);""",
    ],
)
def test_ways_of_reading_the_input(project, reading):
    analysis = analyse(project, f"{reading}\nconst input = JSON.parse(raw);\n{CHECK}\n", ".mjs")
    assert (statuses(analysis), gaps(analysis)) == ({0, 2}, [])
    assert "tool_input.command" in fields(analysis)
    assert analysis.effects(effects.PayloadStored)
    assert not analysis.effects(effects.Sleep)


def test_an_exit_after_a_floating_call_comes_first(project):
    text = f"{READ}async function main() {{ await null; {CHECK} }}\nmain();\nprocess.exit(0);\n"
    assert statuses(analyse(project, text, ".js")) == {0}


def test_a_rejection_reaches_its_handler_on_its_own_path(project):
    text = """async function main() { if (input.tool_input.command.includes("rm")) throw new Error("No"); return 0 }
    main().then((code) => { console.log("fine"); process.exit(code) }, () => process.exit(2));"""
    assert results(analyse(project, READ + text, ".js")) == {(0, "fine\n"), (2, "")}


def test_the_pieces_of_an_unknown_text_may_differ(project):
    text = 'const [a, b] = input.tool_input.command.split(" "); if (a === "git" && b === "push") process.exit(2);'
    assert statuses(analyse(project, READ + text, ".js")) == {0, 2}


def test_a_tested_variable_is_not_null_afterwards(project):
    text = """function advice() {
      const { command, description } = input.tool_input;
      if (command.includes("a")) return /x/.test(description) ? "one" : null;
      if (command.includes("b")) return /y/.test(description) ? "two" : null;
      return null;
    }
    const text = advice();
    if (text) console.log(text);"""
    assert results(analyse(project, READ + text, ".js")) == {(0, ""), (0, "one\n"), (0, "two\n")}


def test_a_module_is_loaded_on_each_path_that_needs_it(project):
    project.write({".claude/hooks/lib.js": "module.exports = { refuse() { process.exit(2) } };"})
    text = 'if (input.tool_input.description) require("./lib"); else require("./lib").refuse();'
    assert statuses(analyse(project, READ + text, ".js")) == {0, 2}


def test_a_preloaded_module_runs_first(project):
    project.write({"first.js": 'console.log("first")', "main.js": 'console.log("main")'})
    text = 'cd "$CLAUDE_PROJECT_DIR" && node --require ./first.js main.js'
    assert (0, "first\nmain\n") in results(analyse(project, text))


def test_typescript(project):
    paths = {"compilerOptions": {"paths": {"@lib/*": ["./lib/*"]}}}
    library = """export enum Status { Fine, Broken, Refused }
    export interface Shape { a: string }
    export abstract class Base<T> { constructor(protected readonly status: T) {} }"""
    project.write({"tsconfig.json": f"// paths\n{json.dumps(paths)}", "lib/base.ts": library})
    project.write(
        {
            "hook.ts": """import { Base, Status, Shape } from "@lib/base";
            import { OnlyAType } from "some-sdk";
            class Guard extends Base<Status> implements Shape {
              a = "x";
              run(this: Guard): never { process.exit(this.status!) }
            }
            if (import.meta.main) (new Guard(<Status>Status.Refused) as OnlyAType).run();"""
        }
    )
    analysis = analyse(project, 'bun "$CLAUDE_PROJECT_DIR"/hook.ts')
    assert (statuses(analysis), gaps(analysis)) == ({2}, [])


def test_conflict_markers_are_a_syntax_error_in_typescript(project):
    project.write({"hook.ts": "<<<<<<< HEAD\nconst a: number = 1;\n=======\nconst a = 2;\n>>>>>>> topic\n"})
    (fault,) = analyse(project, 'bun "$CLAUDE_PROJECT_DIR"/hook.ts').effects(effects.SyntaxFault)
    assert fault.span.text == "<<<<<<<"


def test_zod_reads_what_it_demands(project):
    text = """const { z } = require("zod");
    const Call = z.object({ tool_input: z.object({ cmd: z.string().min(1), unused: z.string().optional() }) });
    const parsed = Call.extend({ tool: z.string() }).safeParse(input);
    if (parsed.success && parsed.data.cwd) process.exit(2);"""
    analysis = analyse(project, READ + text, ".js")
    assert fields(analysis) == {"tool_input", "tool_input.cmd", "tool", "cwd"}
    assert [each.name for each in analysis.effects(effects.ModuleImport)] == ["zod"]


@pytest.mark.parametrize(
    ("text", "is_complete"),
    [
        ('require("minimatch").minimatch("a", "b");', True),
        ('require("./hook-utils-of-a-stranger");', False),
        ('require("a-strangers-package");', False),
        ("eval(input.prompt);", False),
        ('require("vm").runInThisContext("1");', False),
        ('require("net").connect(1).on("data", () => process.exit(2));', False),
    ],
)
def test_code_that_is_not_followed_is_a_gap(project, text, is_complete):
    assert analyse(project, READ + text, ".js").is_complete == is_complete


def test_a_race_is_a_gap_in_a_known_run_only(project):
    text = 'setTimeout(() => process.exit(0), 1); process.stdin.on("data", () => process.exit(2));'
    assert analyse(project, text, ".js").is_complete
    assert not analyse(project, text, ".js", World(payload={"cwd": str(project.root)})).is_complete


def test_effects(project):
    text = """fs.appendFileSync("log", "x"); fs.unlinkSync("old"); fs.chmodSync("run", 0o755);
    fs.writeFileSync("mark", "", { flag: "wx" });
    input.tool_input.command = "true";
    clearTimeout(setTimeout(() => {}, 9000));
    setTimeout(() => {}, 2500);"""
    analysis = analyse(project, READ + text, ".js")
    assert [change.how for change in analysis.effects(effects.FileChange)] == ["append", "remove", "mode", "lock"]
    assert [change.name for change in analysis.effects(effects.InputChanged)] == ["command"]
    assert [sleep.seconds for sleep in analysis.effects(effects.Sleep)] == [2.5]


@pytest.mark.parametrize(("start", "is_early"), [("read()", True), ("setTimeout(read, 50)", False)])
def test_a_read_is_early_only_when_nothing_has_waited(project, start, is_early):
    analysis = analyse(project, f"const read = () => process.stdin.read();\n{start};", ".js")
    assert bool(analysis.effects(effects.EarlyRead)) == is_early
