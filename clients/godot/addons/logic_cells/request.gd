extends RefCounted
## One request, sent again and again until it is answered or its time is up. Nothing waits: `poll`
## does what can be done now.

const Json := preload("json.gd")

## The server ran nothing, and may soon.
const PASSING := ["rate_limited", "unavailable", "cancelled", "store_unavailable"]
const WAITING := "waiting"
const UNANSWERED := {
	HTTPClient.STATUS_RESOLVING: WAITING,
	HTTPClient.STATUS_CONNECTING: WAITING,
	HTTPClient.STATUS_REQUESTING: WAITING,
	HTTPClient.STATUS_BODY: WAITING,
	HTTPClient.STATUS_CANT_RESOLVE: "the name is not known",
	HTTPClient.STATUS_CANT_CONNECT: "the connection was refused",
	HTTPClient.STATUS_TLS_HANDSHAKE_ERROR: "the TLS handshake failed",
}

static var _address := RegEx.create_from_string(r"^(https?)://(?:\[(.+)\]|([^:/\s]+))(?::(\d+))?(/\S*)?$")

var url: String
var body: String
var token := ""
var idempotency_key := ""
var timeout: float
var deadline: float

## Once `poll` is true, the reply counts if the error is empty.
var reply := {}
var error := {}

var _pause := 0.05
var _starts := 0.0
var _ends := 0.0
var _sent := false
var _status := 0
var _received := PackedByteArray()
var _lost := {}


static func now() -> float:
	return Time.get_ticks_usec() / 1e6


static func failure(code: String, message: String) -> Dictionary:
	return {"code": code, "message": message}


## Moves the request on, over a connection that is kept for the next. Gives whether it has ended.
func poll(http: HTTPClient) -> bool:
	var address := _address.search(url)
	if not address:
		error = failure("bad_address", "the address must start with http:// or https://: " + url)
		return true
	if now() < _starts:
		return false
	if not _ends:
		_begin(http, address)
	var cause := _exchange(http, address.get_string(5))
	if cause == WAITING:
		if now() < _ends:
			return false
		cause = "timed out"
	if cause:
		http.close()
	var again := _judge(cause)
	var wait: float = error.get("retry_after", _pause)
	if again and now() + wait < deadline:
		_starts = now() + wait
		_ends = 0.0
		_pause = minf(_pause * 2, 4)
		return false
	# Being turned away now does not show that an earlier attempt was.
	if again and _lost:
		error = _lost
	return true


func _begin(http: HTTPClient, address: RegExMatch) -> void:
	_ends = now() + timeout
	_sent = false
	_status = 0
	_received.clear()
	if http.get_status() != HTTPClient.STATUS_CONNECTED:
		var host := address.get_string(2) + address.get_string(3)
		var secure := address.get_string(1) == "https"
		var port := int(address.get_string(4)) if address.get_string(4) else (443 if secure else 80)
		http.connect_to_host(host, port, TLSOptions.client() if secure else null)


## Gives "" for a whole response, WAITING, or why there will be none.
func _exchange(http: HTTPClient, path: String) -> String:
	http.poll()
	if not _sent and http.get_status() == HTTPClient.STATUS_CONNECTED:
		_sent = true
		http.request(HTTPClient.METHOD_POST, path, _headers(), body)
		http.poll()
	if _sent and not _status and http.has_response():
		_status = http.get_response_code()
		http.get_response_headers()  # Reading them makes `has_response` false again.
	while http.get_status() == HTTPClient.STATUS_BODY:
		var chunk := http.read_response_body_chunk()
		if chunk.is_empty():
			break
		_received.append_array(chunk)
	return UNANSWERED.get(http.get_status(), "" if _status else "the connection was closed")


func _headers() -> PackedStringArray:
	var headers := PackedStringArray(["Content-Type: application/json"])
	if token:
		headers.append("Authorization: Bearer " + token)
	if idempotency_key:
		headers.append("Idempotency-Key: " + idempotency_key)
	return headers


## Sets the reply or the error, and gives whether to try again.
func _judge(cause: String) -> bool:
	var answer: Variant = null if cause else Json.decode(_received.get_string_from_utf8())
	error = {}
	if answer != null and _status == 200:
		reply = answer
		return false
	if answer and answer.get("error") is Dictionary and answer.error.has_all(["code", "message"]):
		error = answer.error
		return error.code in PASSING
	if not cause and _status < 500 and _status not in [200, 408, 429]:
		error = failure("bad_address", "%s gave status %d, and is not Logic Cells" % [url, _status])
		return false
	var why := cause if cause else "status %d" % _status
	error = failure("outcome_unknown" if _sent else "unavailable", "no reply from %s: %s" % [url, why])
	if _sent:
		_lost = error
	return true
