"""The words that show what an author meant. They come last, where the structure of a hook cannot tell."""

# In a prompt handler: it asks for a verdict, sets criteria for one, or only gives advice.
ASKS_FOR_VERDICT = (
    r"(?i)[?\uff1f]|\b(?:ok|json|approve|allow|den(?:y|ied)|block|reject|refuse|permit|respond|return|answer|reply"
    r"|verdict|decision|decide|evaluate|judge|determine|assess)\b"
)
SETS_CRITERIA = (
    r"(?im)(?:^|[.:,*-]|\b(?:and|then|to|please)\b) *"
    r"(?:verify|validate|check|confirm|ensure|review|analy[sz]e|inspect)\b"
    r"|\b(?:must|only|criteria)\b"
)
GIVES_ADVICE = r"(?i)^\W*(?:remind\w*|remember|consider|tip|note)\b|\b(?:remind (?:the|them|claude)|don't forget)\b"
ENGLISH = r"(?i)\b(?:the|and|you|your|this|that|with|before|after|use|for|always|when)\b"

# In a refusal: a variable is to be put in front of the command.
IN_FRONT = r"(?i)\b(?:prefix\w*|prepend\w*|in front|before (?:the|your) command|re-?run (?:\w+ ){0,2}with)\b"
AT_START_UP = r"(?i)\b(?:restart|relaunch|launch|start(?:ing)? (?:claude|the session)|settings(?:\.local)?\.json)\b"

# In a pattern for commands, a bar before one of these stands for the shell's pipe.
PIPE_READERS = (
    r"(?:(?:ba|z|da|k)?sh|sudo|python3?|perl|ruby|node|iex|tee|xargs|grep|head|tail|nc|base64|curl|jq|sed|awk"
    r"|sort|uniq|wc)\b"
)

# In backticks, these are run for their output.
VALUE_COMMANDS = (
    r"(?:date|pwd|whoami|hostname|uname|basename|dirname|realpath|readlink|which|id|tty|cat|echo|printf|expr|wc|head"
    r"|tail|cut|tr|sed|awk|jq|grep|ls|find|du|df|stat|mktemp|uuidgen|tput|seq|nproc|uptime|printenv) "
    r"|git (?:-C \S+ )?(?:rev-parse|rev-list|branch|log|describe|config|symbolic-ref|remote|show|diff -|status -)"
    r"|\S+ (?:-v|-V|--version|version) |.* \| "
)

# Files that mark each package or checkout, so that a hook may well mean the one where the model is.
FOLDER_MARKS = (
    r"\.git(?:ignore)?|\.env.*|node_modules|\.?venv|package(?:-lock)?\.json|[tj]sconfig.*\.json|pyproject\.toml|setup\.(?:py|cfg)"
    r"|requirements.*\.txt|go\.(?:mod|sum)|Cargo\.toml|Gemfile|[Mm]akefile|[Jj]ustfile|pom\.xml|build\.gradle.*|gradlew"
    r"|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|deno\.jsonc?|.*[.-]lock(?:b|\.yaml)?|pytest\.ini"
    r"|\.?(?:eslint|prettier|biome|ruff).*"
)

# In what a hook prints, by meaning. Letter case is ignored.
IN_MESSAGES = {
    "refusal": (
        r"\b(?:block(?:ed|ing)|den(?:y|ied|ying)|refus\w+|reject\w*|forbid\w*|prohibit\w*|disallow\w*|violation"
        r"|not (?:allowed|permitted)|must not|may not|off[- ]limits"
        r"|cannot (?:stop|finish|commit|edit|modify|write|push)"
        r"|bloque\w+|interdit\w*|blockiert|verboten|bloccat\w|vietat\w|negad\w|denegad\w|заблокир\w+|запрещ\w+)\b"
        r"|(?-i:\bBLOCK\b)|[\U0001f6ab\u26d4\U0001f6d1]|禁止|阻止|拦截|拒绝|拒否|ブロック|차단|금지"
    ),
    # The message leads with the refusal.
    "announcement": (
        r"^\W*(?:[\w -]{1,24}[]:]\W*)?(?:\w+ )?(?:blocked|blocking|(?-i:BLOCK)|denied|refused|refusing|rejected"
        r"|bloqu[eé]\w*|blockiert|bloccato|denegado|заблокировано)\b(?! by:| tasks)"
        r"|^\W*(?:已?阻止|已?拦截|已?拒绝|ブロック|차단)"
    ),
    # Words of refusal that are none.
    "no refusal": (
        r"permission denied|connection refused|non-?blocking|not block\w*|would (?:be|have(?: been)?) \w+"
        r"|would (?:block|deny|refuse|reject)"
    ),
    # The hook says that the action goes ahead.
    "goes ahead": (
        r"(?<!before )\b(?:continuing|proceeding)\b|non-?blocking|not block\w*+(?! again)|dry[- ]run|advisory"
        r"|\banyway\b|\bfyi\b|would (?:be|have been) (?:blocked|denied|refused|rejected)"
        r"|would (?:block|deny|refuse|reject)|\btrotzdem\b|quand même|de todos modos|mesmo assim|続行|继续执行|계속"
    ),
    # The message leads with a label that makes it a notice.
    "notice": (
        r"^\W*(?:[\w .-]{1,24}[]:]\W*|(?-i:[A-Z ]{1,24} )(?!.*\bblock))?"
        r"(?:warn(?:ing)?|note|notice|info|hint|tip|reminder|heads[- ]up|hinweis|warnung"
        r"|aviso|advertencia|nota|avertissement|remarque|avviso|предупреждение|警告|注意|提示|경고|참고)\s*[]:\uff1a!-]"
    ),
    "warning": r"^\W*(?:[\w .-]{1,24}[]:]\W*)?(?:[\w-]+ )?(?:warn(?:ing)?\b|\u26a0|警告|경고)|^[^\w\n]*\u26a0",
    "log line": r"^\[(?:debug|info|log|trace)\]|\b(?:skipping|installing|falling back)\b|^(?:\x1b|\\033)\]",
    # The hook itself could not do its work.
    "trouble": (
        r"\busage\b|not (?:found|installed|available|set|a git|running)|no such|is required|\brequires\b|\binstall\b"
        r"|invalid (?:json|input|arg|payload|event|hook)|unknown (?:arg|option|event|command|mode|hook|action)"
        r"|unexpected|unsupported|(?:failed|unable) to|could ?n[o']t|permission denied|\bmissing\b|does not exist"
        r"|cannot (?:find|read|open|parse|access|determine|locate)|\bno (?:\w+ ){0,2}(?:input|provided|given|specified"
        r"|found|received)|timed? ?out|hook (?:\w+ )?(?:error|failed)|\bexpected\b"
        r"|nicht gefunden|introuvable|no (?:se )?encontr|não encontrad|не найден"
        r"|見つかりません|未找到|找不到|不存在|찾을 수 없"
    ),
    "failure": r"\bfail(?:ed|ure)\b|\berror\b|失敗|失败|실패",
    "instruction": (
        r"\bClaude[,:]|\byou (?:must|should|need|have to|cannot|can't)|\b(?:please|before|first|instead)\b"
        r"|(?:^|[.:!\n])[^\w.:!\n]*+(?:fix|remove|run|use|add|update|write|apply|remember|make sure|do not|don't|never"
        r"|always)\b"
    ),
    "to the model": r"\bClaude[,:] |\byou (?:must|should|need to|have to)\b|\bfix\b.{0,60} before (?:finish|stopp)ing",
    "advice": (
        r"(?m:^)[^\w\n]*+(?:\w+: *)?(?:apply|remember|reminder|consider|make sure|do not|don't|always|never|please"
        r"|before \w+ing|use \w+ instead|next steps?)\b|[.!] (?:Remember|Make sure|Do not|Remove|Consider) "
    ),
    # The message claims that something has been kept from happening.
    "prevention": (
        r"refusing|prevented|preventing|will not be (?:written|applied|saved|run|executed|allowed)"
        r"|^\W*(?:(?:write|edit|command|call|operation|change|access) )?(?:blocked|denied)\b"
        r"|(?:is|was|been) (?:blocked|denied)|not (?:allowed|permitted) to|ブロック|阻止|차단"
    ),
    "abort": r"\b(?:abort\w*|block|cannot (?:start|continue))\b",
    "usage": r"\busage\b",
    "limit": r"budget|limit|session",
    "failed command": r"fatal:|command not found|exit (?:code|status)|no such file|npm ERR|permission denied",
    # In a Go file, which is not analysed: a line of code that exits 2.
    "exit 2 in Go": r"(?m:^)[^/\n]*\bos\.Exit\(2\)",
}
