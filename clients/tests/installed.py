"""Run by the Python of an environment that holds only the wheel and what it requires, with `cells` on the path."""

import importlib.resources
import importlib.util

import logic_cells

assert "site-packages" in logic_cells.__file__ and not importlib.util.find_spec("pandas")
assert importlib.resources.files(logic_cells).joinpath("py.typed").is_file()
cells = logic_cells.connect()
cells.assert_("infra", "depends_on(api, auth)")
assert list(cells.query("infra", "depends_on(Service, On)", bindings={"On": "auth"})) == [{"Service": "api"}]
print(cells.explain("infra", "depends_on(api, auth)"))
