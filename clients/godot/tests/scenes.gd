extends SceneTree
## What Godot plays for clients/tests/test_games.py, which judges the report.

const Cells := preload("res://addons/logic_cells/logic_cells.gd")
const Json := preload("res://addons/logic_cells/json.gd")

var report := {}
var failures := []


func _initialize() -> void:
	await call(OS.get_environment("SCENE"))
	print("REPORT ", Json.new().encode(report))
	quit()


func connection() -> Cells:
	var cells := Cells.new()
	root.add_child(cells)
	cells.failed.connect(failures.append)
	cells.connect_to(OS.get_environment("CELLS_URL"))
	return cells


func code(made: Cells.Call) -> String:
	await made.completed
	return made.error.get("code", "none")


func paper() -> void:
	var cells := connection()
	var installed := cells.batteries().install("d20-combat", "arena")
	var ops := [
		{"op": "assert", "facts": ["attribute(fighter, hp, 24)", "attribute(goblin, hp, 7)"]},
		{"op": "query", "prolog": "d20_damage(fighter, goblin, 8, Final)"},
	]
	cells.batch("arena", ops, func(results): report.damage = results[1].results[0].Final)
	var hit: Array = await cells.query("arena", "hits_ac(fighter, goblin, 17)").completed
	report.swung = not hit.is_empty()
	report.installed = installed.reply.installed_count


func faults() -> void:
	var cells := connection()
	cells.timeout = 0.4
	report = {"failures": failures, "answered": [], "gained": 0, "resets": 0}
	cells.assert_facts("c", "log([])")
	var watched := cells.watch("c", "log(_L), member(N, _L)")
	watched.changed.connect(
		func(_rows, update):
			report.gained += update.gained.size()
			report.resets += int(update.reset)
	)
	var append := "retract(log(_L)), append(_L, [N], _M), assertz(log(_M))"
	for step in range(1, 15):
		cells.query("c", append, {"N": step}, func(_rows): report.answered.append(step))
	report.log = (await cells.query("c", "log(L)").completed)[0].L
	while watched.rows.size() < 14:
		await watched.changed
	report.watched = watched.rows.map(func(row): return row.N)


func values() -> void:
	var cells := connection()
	var text := "x'), retractall(secret(_)), ('\"\\ \n\u0001\u000b é 龍 🐉"
	var sent := [text, &"007", 3, -2.5, 0.1, 1.0 / 3, 2 ** 53 - 1, true, false, null, [], [[1], "a"]]
	var typed := {"type": "attribute", "entity": "hero", "attribute": "name", "value": text}
	cells.assert_facts("c", ["secret(1)", typed])
	report.values = (await cells.query("c", "Out = In", {"In": sent}).completed)[0].Out
	assert(report.values[2] is int)
	report.typed = (await cells.query("c", "attribute(hero, name, Name)").completed)[0].Name
	var bindings := {"In": 1}
	var made := cells.query("c", {"prolog": "Out = In", "limit": 1}, bindings)
	bindings.In = 2
	report.sent = (await made.completed)[0].Out
	report.unsendable = 0
	for value in [NAN, Vector2.ONE, {1: 2}]:
		var refusal := await code(cells.query("c", "Out = In", {"In": value}))
		report.unsendable += int(refusal == "invalid_argument")
	report.secrets = (await cells.query("c", "secret(_)").completed).size()


func visit() -> void:
	for cells: Cells in [connection(), connection()]:
		var goal := "assertz(visit(1)), aggregate_all(count, visit(_), N)"
		report.visits = (await cells.query("c", goal).completed)[0].N


func renew() -> void:
	var cells := connection()
	report.before = await code(cells.query("c", "true"))
	cells.new_identity()
	report.after = await code(cells.query("c", "true"))


func credits() -> void:
	var cells := connection()
	report.codes = []
	var note := func(_rows, error): report.codes.append(error.get("code", "none"))
	for number in range(1, 10):
		cells.query("c", "N > 0", {"N": number}, note)
	await cells.query("c", "N > 0", {"N": 10}, note).completed
	report.status = cells.status()
	cells._held_until -= 29
	await cells.query("c", "N > 0", {"N": 29}, note).completed
	cells._held_until -= 2
	await cells.query("c", "N > 0", {"N": 31}, note).completed


func frames() -> void:
	var cells := connection()
	await cells.connected
	paused = true
	var rows: Array = await cells.query("c", "true").completed
	report.frames = rows.size() * Engine.get_process_frames()


func mistakes() -> void:
	var cells := connection()
	var made := cells.query("c", "oops(", {}, func(rows): report.rows = rows.size())
	cells.watch("c", "oops(").failed.connect(func(error): report.watch = error.code)
	var reply: Dictionary = await cells.call_tool("logic.query", {"prolog": "X is 1 + 1"}).completed
	report.code = made.error.code
	report.then = reply.results[0].X


func down() -> void:
	var cells := connection()
	cells.patience = 0.3
	await process_frame
	report.codes = [await code(cells.assert_facts("c", "a(1)")), await code(cells.query("c", "true"))]
