extends RefCounted
## The batteries' tools: `cells.batteries().install("d20-combat", "arena")`.

const Call := preload("call.gd")

var _call_tool: Callable


func _init(call_tool: Callable) -> void:
	_call_tool = call_tool


func list(callback := Callable()) -> Call:
	return _call_tool.call("batteries.search", {}, callback)


func search(text: String, callback := Callable()) -> Call:
	return _call_tool.call("batteries.search", {"query": text}, callback)


func describe(id: String, callback := Callable()) -> Call:
	return _call_tool.call("batteries.describe", {"id": id}, callback)


func installed(cell: String, callback := Callable()) -> Call:
	return _call_tool.call("batteries.installed", {"namespace": cell}, callback)


## Takes an id, or an array of them.
func install(ids: Variant, cell: String, callback := Callable()) -> Call:
	var arguments := {"ids": [ids] if ids is String else ids, "namespace": cell}
	return _call_tool.call("batteries.install_many", arguments, callback)


func remove(id: String, cell: String, callback := Callable()) -> Call:
	return _call_tool.call("batteries.remove", {"id": id, "namespace": cell}, callback)
