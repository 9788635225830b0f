%% Battery: inventory-mgmt v1.0.0
%% Title: Inventory management
%% Requires: (nothing)
%% Tags: stock, reorder, suppliers
%% Description: Stock levels, when and how much to reorder, and from whom.

battery_module('inventory-mgmt', '1.0.0', auto).

battery_export('inventory-mgmt', 'stock_level/2',
    'stock_level(Item, Level) — stockout (0 or less), critical, low or adequate.').
battery_export('inventory-mgmt', 'needs_reorder/1',
    'needs_reorder(Item) — the stock level is not adequate.').
battery_export('inventory-mgmt', 'reorder_quantity/2',
    'reorder_quantity(Item, Quantity) — the fixed order size, or else what fills the stock to max_stock, never below \
0. Fails if neither is set.').
battery_export('inventory-mgmt', 'preferred_supplier/2',
    'preferred_supplier(Item, Supplier) — the item''s first supplier that is preferred, or else its first.').
battery_export('inventory-mgmt', 'days_of_stock/2',
    'days_of_stock(Item, Days) — stock divided by daily usage, not rounded and never below 0; unknown if there is no \
usage.').

battery_input('inventory-mgmt', item, attribute(stock), number, key, 'Units on hand.').
battery_input('inventory-mgmt', item, attribute(reorder_threshold), number, default(0),
    'Stock at or below this is low.').
battery_input('inventory-mgmt', item, attribute(critical_threshold), number, optional,
    'Stock at or below this is critical. By default half of reorder_threshold.').
battery_input('inventory-mgmt', item, attribute(reorder_quantity), number, optional, 'A fixed order size.').
battery_input('inventory-mgmt', item, attribute(max_stock), number, optional,
    'What an order fills up to if there is no fixed size.').
battery_input('inventory-mgmt', item, attribute(daily_usage), number, optional, 'Units used in a day.').
battery_input('inventory-mgmt', item, relation(supplied_by), ref(supplier), optional, 'One fact for each supplier.').
battery_input('inventory-mgmt', supplier, attribute(preferred), bool, default(false), 'Chosen before the others.').

stock_level(Item, Level) :-
    core_newest(Item, stock, Stock),
    core_newest(Item, reorder_threshold, 0, Low),
    Half is Low / 2,
    core_newest(Item, critical_threshold, Half, Critical),
    (   Stock =< 0 -> Level = stockout
    ;   Stock =< Critical -> Level = critical
    ;   Stock =< Low -> Level = low
    ;   Level = adequate
    ).

needs_reorder(Item) :- stock_level(Item, Level), Level \== adequate.

reorder_quantity(Item, Quantity) :- core_newest(Item, reorder_quantity, Quantity).
reorder_quantity(Item, Quantity) :-
    core_newest(Item, max_stock, Max),
    \+ attribute(Item, reorder_quantity, _),
    core_newest(Item, stock, Stock),
    Quantity is max(0, Max - Stock).

preferred_supplier(Item, Supplier) :-
    bagof(S, relation(Item, supplied_by, S), Suppliers),
    ( member(Best, Suppliers), core_newest(Best, preferred, true) -> Supplier = Best ; Suppliers = [Supplier|_] ).

days_of_stock(Item, Days) :-
    core_newest(Item, stock, Stock),
    ( core_newest(Item, daily_usage, Usage), Usage > 0 -> Days is max(0, Stock) / Usage ; Days = unknown ).
