class_name LogicCells
extends Node
## A connection to Logic Cells. Calls return at once, and are sent one at a time, in order.
##
## GDScript reserves `connect`, `assert` and `call`, so those are `connect_to`, `assert_facts` and
## `call_tool` here. A callback takes the result, and may take the error too.

## The installation has its identity.
signal connected
## Any call or watch failed. If nothing is connected to this, failures are warnings.
signal failed(error: Dictionary)
## For the next thirty seconds, calls fail without being sent.
signal credits_exhausted

const Batteries := preload("batteries.gd")
const Call := preload("call.gd")
const Identity := preload("identity.gd")
const Json := preload("json.gd")
const Request := preload("request.gd")
const Watch := preload("watch.gd")

const NO_CREDITS_SECONDS := 30.0
const NO_IDENTITY_SECONDS := 5.0
const MAX_QUEUE := 10000

## The server. The first call connects to it, if `connect_to` has not.
@export var url := "http://127.0.0.1:7420"
## Seconds that one attempt may take.
@export var timeout := 15.0
## Seconds for which a call is tried, from when it was made.
@export var patience := 30.0

var _identity: Identity
var _key := ""
var _announced := false
var _http := HTTPClient.new()
var _queue: Array[Call] = []
var _sending := false
var _watches: Array[Watch] = []
var _held_until := 0.0
var _held_by := {}
var _warned := {}
var _run := Crypto.new().generate_random_bytes(12).hex_encode()
var _keys := 0


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	if not _identity:
		return
	if not _bearer() and Request.now() >= _held_until:
		var error := _identity.poll(timeout, patience)
		if error:
			_hold_off(NO_IDENTITY_SECONDS, error)
	if _bearer() and not _announced:
		_announced = true
		connected.emit()
	# Counted first, so that a callback that calls again cannot hold up the frame.
	for _turn in _queue.size():
		if not _advance(_queue[0].request):
			break
		var call: Call = _queue.pop_front()
		_report(call.request.error)
		call.finish()
	for watched in _watches.duplicate():
		_follow(watched)


## Connects in the background. A game passes no key, and gets an identity from the onramp.
func connect_to(address := url, key := "") -> LogicCells:
	assert(not _identity, "connect_to comes once, before any call: use a node for each server")
	url = address.rstrip("/")
	_key = key.strip_edges()
	_identity = Identity.of(url)
	return self


## Calls any tool. The result is its reply.
func call_tool(tool: String, arguments := {}, callback := Callable()) -> Call:
	return _enqueue(tool, arguments, Call.new(callback, false))


## Stores a fact or an array of them. The options are those of `logic.assert`.
func assert_facts(cell: String, facts: Variant, options := {}, callback := Callable()) -> Call:
	return call_tool("logic.assert", options.merged({"namespace": cell, "facts": facts}), callback)


## Runs a goal: Prolog text, or a Dictionary of `logic.query`'s parameters. The result is the rows.
func query(cell: String, goal: Variant, bindings := {}, callback := Callable()) -> Call:
	return _enqueue("logic.query", _goal(cell, goal, bindings), Call.new(callback, true))


## Runs up to twenty operations, all or nothing. The result has a reply for each.
func batch(cell: String, ops: Array, callback := Callable()) -> Call:
	return _enqueue("logic.batch", {"namespace": cell, "ops": ops}, Call.new(callback, true))


## Follows a goal's answers, or with no goal the cell's commits. The callback gets the rows.
func watch(cell: String, goal: Variant = null, bindings := {}, callback := Callable()) -> Watch:
	var watched := Watch.new(_goal(cell, goal, bindings), callback)
	_watches.append(watched)
	# The first look takes its turn, so that it sees the calls made before it.
	call_tool("logic.watch", watched.arguments, watched.take)
	return watched


func batteries() -> Batteries:
	return Batteries.new(call_tool)


## How many calls have not been answered yet.
func pending() -> int:
	return _queue.size()


## "connecting", "connected" or "out_of_credits".
func status() -> String:
	if not _bearer():
		return "connecting"
	return "out_of_credits" if Request.now() < _held_until else "connected"


## Gives up the saved identity, and its cells, for a new one: the way on from `unauthorized`.
func new_identity() -> void:
	if not _identity:
		connect_to()
	_identity.renew()
	_announced = false
	_held_until = 0.0


func _goal(cell: String, goal: Variant, bindings: Dictionary) -> Dictionary:
	var arguments: Dictionary = goal if goal is Dictionary else {"prolog": goal}
	return arguments.merged({"namespace": cell, "bindings": bindings})


func _bearer() -> String:
	return _key if _key or not _identity else _identity.key


func _enqueue(tool: String, arguments: Dictionary, call: Call) -> Call:
	if not _identity:
		connect_to()
	_prepare(call.request, tool, arguments)
	if _queue.size() >= MAX_QUEUE:
		var advice := "%d calls are waiting: put a frame's calls in one batch" % MAX_QUEUE
		call.request.error = Request.failure("queue_full", advice)
		_report.call_deferred(call.request.error)
		(func() -> void: call.finish()).call_deferred()
	else:
		_queue.append(call)
	return call


func _prepare(request: Request, tool: String, arguments: Dictionary) -> Request:
	var json := Json.new()
	_keys += 1
	request.url = url + "/v1/tools/" + tool.uri_encode()
	request.body = json.encode(arguments)
	request.idempotency_key = "" if "idempotency_key" in arguments else "%s-%d" % [_run, _keys]
	request.timeout = timeout + arguments.get("wait", 0)
	request.deadline = Request.now() + patience
	if json.problem:
		request.error = Request.failure("invalid_argument", json.problem)
	return request


## Moves on the request at the front of the queue, and gives whether it has ended.
func _advance(request: Request) -> bool:
	if not _sending:
		if not request.error and Request.now() < _held_until:
			request.error = _held_by
		elif not request.error and Request.now() > request.deadline:
			var late := "the call was not sent within %s seconds" % patience
			request.error = Request.failure("unavailable", late)
		if request.error or not _bearer():
			return not request.error.is_empty()
		request.token = _bearer()
	_sending = not _poll(request, _http)
	return not _sending


func _follow(watched: Watch) -> void:
	if watched.stopped:
		_watches.erase(watched)
		return
	if not watched.request and Request.now() >= maxf(watched.due, _held_until) and _bearer():
		watched.request = _prepare(Request.new(), "logic.watch", watched.arguments)
		watched.request.token = _bearer()
	var request := watched.request
	if request and _poll(request, watched.http):
		_report(request.error)
		watched.take(request.reply, request.error)


func _poll(request: Request, http: HTTPClient) -> bool:
	var ended := request.poll(http)
	if ended and request.error.get("code") == "insufficient_credits":
		_hold_off(NO_CREDITS_SECONDS, request.error)
		credits_exhausted.emit()
	return ended


func _hold_off(seconds: float, error: Dictionary) -> void:
	_held_until = Request.now() + seconds
	_held_by = error


func _report(error: Dictionary) -> void:
	if not error:
		return
	if failed.get_connections():
		failed.emit(error)
	elif error != _warned:
		_warned = error
		push_warning("Logic Cells: [%s] %s" % [error.code, error.message])
