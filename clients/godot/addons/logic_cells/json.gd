extends RefCounted
## JSON for a cell. Godot's own writes a Vector2 or NAN as something else without a word, leaves
## control characters bare, and reads every number as a float.

const MAX_DEPTH := 128
const EXACT := 9007199254740992.0

static var _escaped := RegEx.create_from_string(r'[\x01-\x1f"\\]')

## Why the last value could not be written, or "".
var problem := ""


func encode(value: Variant, depth := 0) -> String:
	if depth > MAX_DEPTH:
		problem = "a value holds itself, or nests over %d deep" % MAX_DEPTH
	if problem:
		return ""
	var parts := PackedStringArray()
	if value is Dictionary:
		for key: Variant in value:
			if not (key is String or key is StringName):
				problem = "a Dictionary's keys must be strings"
			parts.append(_quote(str(key)) + ":" + encode(value[key], depth + 1))
		parts.sort()  # So that equal rows have equal text.
		return "{" + ",".join(parts) + "}"
	if typeof(value) >= TYPE_ARRAY:
		for item: Variant in value:
			parts.append(encode(item, depth + 1))
		return "[" + ",".join(parts) + "]"
	if value is String or value is StringName:
		return _quote(value)
	if value is float and not is_finite(value):
		problem = "a cell cannot hold the number %s" % value
	elif not (value == null or value is bool or value is int or value is float):
		problem = "a %s cannot be sent to a cell" % type_string(typeof(value))
	return "" if problem else JSON.stringify(value, "", false, true)


## The object in a text, with whole numbers as ints, or null if it holds anything else.
static func decode(text: String) -> Variant:
	var parser := JSON.new()
	return _with_ints(parser.data) if parser.parse(text) == OK and parser.data is Dictionary else null


static func _with_ints(value: Variant) -> Variant:
	if value is Dictionary:
		for key: String in value:
			value[key] = _with_ints(value[key])
	elif value is Array:
		return value.map(_with_ints)
	elif value is float and value == floorf(value) and absf(value) < EXACT:
		return int(value)
	return value


static func _quote(text: String) -> String:
	var parts := PackedStringArray()
	var at := 0
	for found in _escaped.search_all(text):
		parts.append(text.substr(at, found.get_start() - at))
		parts.append("\\u%04x" % text.unicode_at(found.get_start()))
		at = found.get_end()
	return '"' + "".join(parts) + text.substr(at) + '"'
