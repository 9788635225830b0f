%% Battery: economy v1.0.0
%% Title: Economy
%% Requires: (nothing)
%% Tags: prices, recipes, trade
%% Description: Recipes, their cost, and prices under supply and demand.

battery_module(economy, '1.0.0', auto).

battery_export(economy, 'can_craft/2',
    'can_craft(Player, Item) — it has a recipe, and the player has its materials.').
battery_export(economy, 'craft_cost/2',
    'craft_cost(Item, Cost) — its recipe_gold_cost, plus the base price of the materials that have one.').
battery_export(economy, 'buy_price/2',
    'buy_price(Item, Price) — base price times the supply and demand factors, rounded.').
battery_export(economy, 'sell_price/2',
    'sell_price(Item, Price) — the buy price times sell_ratio, rounded.').
battery_export(economy, 'missing_materials/3',
    'missing_materials(Player, Item, Missing) — a list of material(Material, Need, Have).').

battery_input(economy, item, relation(requires), ref(item), optional, 'A material of its recipe.').
battery_input(economy, item, attribute('<material>_qty'), integer, default(1), 'How many the recipe takes.').
battery_input(economy, item, attribute(recipe_gold_cost), number, default(0), 'The fee for crafting it.').
battery_input(economy, item, attribute(base_price), number, optional, 'Without one it is not traded.').
battery_input(economy, item, attribute(supply_factor), number, default(1), 'Multiplies the price.').
battery_input(economy, item, attribute(demand_factor), number, default(1), 'Multiplies the price.').
battery_input(economy, player, attribute('<material>_qty'), integer, optional, 'How many it holds.').
battery_input(economy, player, relation(has_material), ref(item), optional,
    'One fact for each held, when no quantity is stated.').
battery_input(economy, fixed(economy), attribute(sell_ratio), number, default(0.5),
    'The share of the buy price that selling brings.').

can_craft(Player, Item) :- economy_recipe(Item), missing_materials(Player, Item, []).

economy_recipe(Item) :-
    setof(Item, Part^(relation(Item, requires, Part) ; attribute(Item, recipe_gold_cost, Part)), Items),
    member(Item, Items).

craft_cost(Item, Cost) :-
    economy_recipe(Item),
    core_newest(Item, recipe_gold_cost, 0, Fee),
    findall(Part,
            ( economy_needs(Item, Material, Need), core_newest(Material, base_price, Price), Part is Need * Price ),
            Parts),
    sum_list([Fee|Parts], Cost).

economy_needs(Item, Material, Need) :-
    core_related(Item, requires, Material),
    core_key([Material, qty], Key),
    core_newest(Item, Key, 1, Need).

economy_holds(Player, Material, Have) :-
    core_key([Material, qty], Key),
    (   core_newest(Player, Key, Stated)
    ->  Have = Stated
    ;   findall(Material, relation(Player, has_material, Material), Copies),
        length(Copies, Have)
    ).

missing_materials(Player, Item, Missing) :-
    core_given([Player, Item], missing_materials/3),
    findall(material(Material, Need, Have),
            ( economy_needs(Item, Material, Need), economy_holds(Player, Material, Have), Have < Need ),
            Missing).

buy_price(Item, Price) :-
    core_newest(Item, base_price, Base),
    core_newest(Item, supply_factor, 1, Supply),
    core_newest(Item, demand_factor, 1, Demand),
    Price is round(float(Base * Supply * Demand)).

sell_price(Item, Price) :-
    buy_price(Item, Buy),
    core_newest(economy, sell_ratio, 0.5, Ratio),
    Price is round(float(Buy * Ratio)).
