@tool
extends EditorPlugin
## Enabling the plugin adds the autoload `Cells`, a connection that outlasts every scene.


func _enable_plugin() -> void:
	add_autoload_singleton("Cells", "res://addons/logic_cells/logic_cells.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("Cells")
