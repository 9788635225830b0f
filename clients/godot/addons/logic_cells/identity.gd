extends RefCounted
## The installation's identity on one server: read from user://, or got from the onramp and saved.

const Json := preload("json.gd")
const Request := preload("request.gd")

## Connections to one server share its identity, and so its onramp.
static var _by_url := {}

var key := ""

var _url: String
var _renewing := false
var _request: Request
var _http := HTTPClient.new()


static func of(url: String) -> RefCounted:
	if url not in _by_url:
		_by_url[url] = new()
		_by_url[url]._url = url
	return _by_url[url]


func renew() -> void:
	key = ""
	_renewing = true


## Works towards a key. Gives the error if the attempt has failed, and then the next poll starts anew.
func poll(timeout: float, patience: float) -> Dictionary:
	if not _request:
		if not _renewing and FileAccess.file_exists(_path()):
			var file := FileAccess.open(_path(), FileAccess.READ)
			if not file:
				return _unsaved()
			var saved: Variant = Json.decode(file.get_as_text())
			# A key is only ever sent to the server that made it.
			if saved and saved.get("url") == _url and saved.get("key") is String:
				key = saved.key
				return {}
		_request = _step("/onramp", "", timeout, Request.now() + patience)
	if not _request.poll(_http):
		return {}
	var ended := _request
	_request = null
	if ended.error:
		if ended.error.code == "outcome_unknown":
			ended.error.code = "unavailable"  # None of the game's calls has been sent.
		return ended.error
	if ended.token.is_empty() and ended.reply.get("session_token"):
		_request = _step("/onramp/complete", ended.reply.session_token, timeout, ended.deadline)
		return {}
	_http.close()
	return _save(ended.reply)


func _step(path: String, token: String, timeout: float, deadline: float) -> Request:
	var request := Request.new()
	request.url = _url + path
	request.token = token
	request.body = '{"agent_name":"godot"}'
	request.timeout = timeout
	request.deadline = deadline
	return request


func _save(identity: Dictionary) -> Dictionary:
	if not identity.has_all(["client_id", "client_secret"]):
		return Request.failure("bad_address", _url + " is not Logic Cells")
	var file := FileAccess.open(_path(), FileAccess.WRITE)
	# Playing on would put the player's progress where no later run can find it.
	if not file:
		return _unsaved()
	var saved := {"url": _url, "id": identity.client_id, "key": identity.client_secret}
	file.store_string(JSON.stringify(saved))
	file.close()
	key = identity.client_secret
	_renewing = false
	return {}


func _path() -> String:
	return "user://logic-cells-%s.json" % _url.sha256_text().left(16)


func _unsaved() -> Dictionary:
	var cause := error_string(FileAccess.get_open_error())
	return Request.failure("io", "the installation's identity cannot be kept: " + cause)
