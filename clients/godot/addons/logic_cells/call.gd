extends RefCounted
## A call that is under way: `var rows = await cells.query(…).completed`.

## Emitted once, never before the call returns. After a failure the result is empty, and `error` is not.
signal completed(result: Variant)

const Request := preload("request.gd")

## The tool's whole reply.
var reply := {}
## Empty, or `code`, `message` and whatever else the server said.
var error := {}
var request := Request.new()

var _callback: Callable
var _gives_results: bool


func _init(callback: Callable, gives_results: bool) -> void:
	_callback = callback
	_gives_results = gives_results


func finish() -> void:
	reply = request.reply
	error = request.error
	var result: Variant = reply.get("results", []) if _gives_results else reply
	if _callback.is_valid():
		_callback.callv([result, error].slice(0, _callback.get_argument_count()))
	completed.emit(result)
