%% Battery: crafting v1.0.0
%% Title: Crafting
%% Requires: (nothing)
%% Tags: recipes, skills
%% Description: Recipes that a player knows or can discover, and the skills that they take.

battery_module(crafting, '1.0.0', auto).

battery_export(crafting, 'recipe_known/2',
    'recipe_known(Player, Recipe) — it was learnt, or is a starter recipe.').
battery_export(crafting, 'can_craft_skilled/2',
    'can_craft_skilled(Player, Item) — the recipe is known and every skill requirement is met.').
battery_export(crafting, 'crafting_skill/3',
    'crafting_skill(Player, Skill, Level) — the player''s level in a skill.').
battery_export(crafting, 'skill_requirement/3',
    'skill_requirement(Item, Skill, Level) — from each numeric requires_<skill>; requires_level and requires_gold \
are not skills.').
battery_export(crafting, 'recipe_discoverable/2',
    'recipe_discoverable(Player, Recipe) — it is not yet known, and one of its ways of discovery is met.').

battery_input(crafting, player, relation(knows_recipe), ref(item), optional, 'A recipe learnt.').
battery_input(crafting, player_skill, attribute(level), integer, default(0), 'On the subject <player>_<skill>.').
battery_input(crafting, item, attribute('requires_<skill>'), integer, optional, 'The least level in that skill.').
battery_input(crafting, item, attribute(starter_recipe), bool, default(false), 'Everyone knows it.').
battery_input(crafting, item, attribute(discover_on_level), integer, optional,
    'The player''s level that reveals it.').
battery_input(crafting, item, attribute(discover_on_quest), atom, optional,
    'A quest that reveals it: by completed_quest, or by the status of <player>_<quest>.').
battery_input(crafting, item, attribute(discover_on_item), atom, optional, 'An item that reveals it, by has_item.').

recipe_known(Player, Recipe) :-
    core_given([Player], recipe_known/2),
    core_newest(Recipe, starter_recipe, true),
    \+ relation(Player, knows_recipe, Recipe).
recipe_known(Player, Recipe) :- core_related(Player, knows_recipe, Recipe).

can_craft_skilled(Player, Item) :-
    recipe_known(Player, Item),
    \+ ( skill_requirement(Item, Skill, Least), crafting_skill(Player, Skill, Level), Level < Least ).

crafting_skill(Player, Skill, Level) :-
    core_key([Player, Skill], Key),
    core_newest(Key, level, 0, Level).

skill_requirement(Item, Skill, Level) :-
    setof(Name, Value^attribute(Item, Name, Value), Names),
    member(Key, Names),
    atom(Key),
    atom_concat(requires_, Skill, Key),
    \+ memberchk(Skill, [level, gold]),
    core_newest(Item, Key, Level),
    number(Level).

recipe_discoverable(Player, Recipe) :-
    core_given([Player], recipe_discoverable/2),
    setof(Recipe, crafting_reveals(Player, Recipe), Recipes),
    member(Recipe, Recipes),
    \+ recipe_known(Player, Recipe).

crafting_reveals(Player, Recipe) :-
    core_newest(Player, level, 1, Level),
    core_newest(Recipe, discover_on_level, Least),
    Level >= Least.
crafting_reveals(Player, Recipe) :-
    attribute(Recipe, discover_on_quest, Quest),
    (   relation(Player, completed_quest, Quest)
    ->  true
    ;   core_key([Player, Quest], Key),
        core_newest(Key, status, complete)
    ).
crafting_reveals(Player, Recipe) :-
    attribute(Recipe, discover_on_item, Item),
    relation(Player, has_item, Item).
