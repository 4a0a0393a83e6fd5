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
    r"(?:(?:ba|z|da|k)?sh|sudo|python3?|perl|ruby|node|iex|tee|xargs|grep|head|tail|nc|base64|curl|jq|sed|awk)\b"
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
