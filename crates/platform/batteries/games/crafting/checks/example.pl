% An apprentice smith. Each goal is followed by what holds of its answer.

attribute(nail, starter_recipe, true).
attribute(sword, requires_smithing, 5).
attribute(ana_smithing, level, 3).
relation(ana, knows_recipe, sword).

example(findall(X, recipe_known(ana, X), All),
        All == [nail, sword]).

example(skill_requirement(sword, X, Y),
        X-Y == smithing-5).

example(can_craft_skilled(ana, X),
        X == nail).
