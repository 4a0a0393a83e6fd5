// Prints the shapes in the Agent SDK's type files as JSON Schemas, without their comments.
// usage: node published_types.cjs FOLDER    (FOLDER holds node_modules with the SDK and typescript)
const path = require("node:path");

const modules = path.resolve(process.argv[2], "node_modules");
const ts = require(path.join(modules, "typescript"));
const sdk = path.join(modules, "@anthropic-ai/claude-agent-sdk");
const files = ["sdk.d.ts", "sdk-tools.d.ts"].map((name) => path.join(sdk, name));
const options = { strict: true, skipLibCheck: true, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.NodeNext };
const program = ts.createProgram(files, options);
const checker = program.getTypeChecker();
const MAX_DEPTH = 7;

function union(type, depth) {
  const members = type.types.filter((member) => !(member.flags & ts.TypeFlags.Undefined));
  const shapes = [...new Set(members.map((member) => JSON.stringify(shape(member, depth))))].map(JSON.parse);
  let words = shapes.flatMap((each) => each.enum ?? []);
  const rest = shapes.filter((each) => !each.enum);
  if (words.includes(true) && words.includes(false)) {
    words = words.filter((word) => typeof word !== "boolean");
    rest.unshift({ type: "boolean" });
  }
  const choices = words.length ? [{ enum: words }, ...rest] : rest;
  return choices.length === 1 ? choices[0] : { anyOf: choices };
}

function object(type, depth) {
  const schema = { type: "object" };
  for (const property of checker.getPropertiesOfType(type)) {
    (schema.properties ??= {})[property.name] = shape(checker.getTypeOfSymbol(property), depth + 1);
    if (!(property.flags & ts.SymbolFlags.Optional)) (schema.required ??= []).push(property.name);
  }
  const others = type.getStringIndexType();
  if (others) schema.additionalProperties = shape(others, depth + 1);
  return schema;
}

function shape(type, depth) {
  const is = (flag) => type.flags & ts.TypeFlags[flag];
  if (depth > MAX_DEPTH || is("Any") || is("Unknown")) return {};
  if (type.isUnion()) return union(type, depth);
  if (type.isLiteral()) return { enum: [type.value] };
  if (is("BooleanLiteral")) return { enum: [type.intrinsicName === "true"] };
  if (is("StringLike") || type.types?.some((part) => part.flags & ts.TypeFlags.String)) return { type: "string" };
  if (is("Number")) return { type: "number" };
  if (is("Null")) return { type: "null" };
  if (checker.isArrayLikeType(type)) return { type: "array", items: shape(type.getNumberIndexType(), depth + 1) };
  return object(type, depth);
}

const types = {};
for (const file of files) {
  for (const symbol of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
    if (/(Input|Output)$|^Settings$|^HookEvent$/.test(symbol.name)) {
      types[symbol.name] = shape(checker.getDeclaredTypeOfSymbol(symbol), 0);
    } else if (symbol.name === "BUILTIN_TOOL_NAMES" || symbol.name === "LEGACY_TOOL_NAME_ALIASES") {
      types[symbol.name] = shape(checker.getTypeOfSymbol(symbol), 0);
    }
  }
}
console.log(JSON.stringify({ version: require(path.join(sdk, "package.json")).claudeCodeVersion, types }));
