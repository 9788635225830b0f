extends RefCounted
## A goal's answers, or a cell's commits, followed by long poll from one revision to the next.

## All the goal's answers, and the reply that changed them, with `gained` and `lost`, or `changes`.
signal changed(rows: Array, update: Dictionary)
## If the failure can pass, the watch goes on. Otherwise `stopped` is true.
signal failed(error: Dictionary)

const Json := preload("json.gd")
const Request := preload("request.gd")

const WAIT_SECONDS := 20
const PASSING := ["insufficient_credits", "outcome_unknown", "queue_full"]

var rows := []
var revision := 0
var stopped := false

## The next long poll: its arguments, when it is due, and then its request and connection.
var arguments: Dictionary
var due := INF
var request: Request
var http := HTTPClient.new()

var _callback: Callable
var _texts: Array[String] = []


func _init(goal: Dictionary, callback: Callable) -> void:
	arguments = goal.duplicate(true)
	_callback = callback


func stop() -> void:
	stopped = true
	http.close()


func take(update: Dictionary, error: Dictionary) -> void:
	request = null
	if stopped:
		return
	if error:
		due = Request.now() + 1
		if error.code not in PASSING + Request.PASSING:
			stop()
		failed.emit(error)
		return
	due = 0
	revision = update.revision
	arguments.merge({"since": revision, "epoch": update.epoch, "wait": WAIT_SECONDS}, true)
	if update.reset or update.get("gained") or update.get("lost") or update.get("changes"):
		_apply(update)
		if _callback.is_valid():
			_callback.call(rows.duplicate())
		changed.emit(rows.duplicate(), update)


## Rows are counted, since two that differ in the cell, as 1 and 1.0, do not here.
func _apply(update: Dictionary) -> void:
	var json := Json.new()
	var lost := {}
	for text: String in update.get("lost", []).map(json.encode):
		lost[text] = lost.get(text, 0) + 1
	var kept := []
	var texts: Array[String] = []
	for index in 0 if update.reset else rows.size():
		if lost.get(_texts[index], 0) > 0:
			lost[_texts[index]] -= 1
		else:
			kept.append(rows[index])
			texts.append(_texts[index])
	for row: Dictionary in update.get("gained", []):
		kept.append(row)
		texts.append(json.encode(row))
	rows = kept
	_texts = texts
