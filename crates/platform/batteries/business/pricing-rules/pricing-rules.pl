%% Battery: pricing-rules v1.0.0
%% Title: Pricing rules
%% Requires: (nothing)
%% Tags: prices, discounts, commerce
%% Description: Prices after customer tiers, discounts, floors and ceilings, and bulk discounts. Prices are not
%%   rounded.

battery_module('pricing-rules', '1.0.0', auto).

battery_export('pricing-rules', 'price_tier/3',
    'price_tier(Item, Customer, Tier) — the customer''s tier, standard, member or vip, which is the same for every \
item.').
battery_export('pricing-rules', 'discount_applicable/2',
    'discount_applicable(Item, Discount) — a discount of the item, whichever tier it requires.').
battery_export('pricing-rules', 'effective_price/3',
    'effective_price(Item, Customer, Price) — the base price times the tier''s multiplier, less each percentage in \
turn, less the flat discounts; never below 0. The order of the facts does not matter.').
battery_export('pricing-rules', 'price_capped/3',
    'price_capped(Item, Customer, Price) — the effective price, kept within the item''s floor and ceiling. The floor \
wins if they cross.').
battery_export('pricing-rules', 'bulk_discount/3',
    'bulk_discount(Item, Quantity, Percent) — the percentage of the highest bulk step that Quantity reaches; 0 if it \
reaches none.').

battery_input('pricing-rules', item, attribute(base_price), number, key, 'The list price.').
battery_input('pricing-rules', item, attribute(price_floor), number, optional, 'The least capped price.').
battery_input('pricing-rules', item, attribute(price_ceil), number, optional, 'The greatest capped price.').
battery_input('pricing-rules', item, relation(has_discount), ref(discount), optional, 'One fact for each discount.').
battery_input('pricing-rules', item, attribute(bulk_qty_1), integer, optional,
    'The least quantity of a bulk step. Steps are numbered 1 to 5, in any order.').
battery_input('pricing-rules', item, attribute(bulk_pct_1), number, optional,
    'The percentage of the step with that number.').
battery_input('pricing-rules', discount, attribute(pct_off), number, key, 'A percentage: 10 is 10%.').
battery_input('pricing-rules', discount, attribute(flat_off), number, key, 'An amount.').
battery_input('pricing-rules', discount, attribute(requires_tier), enum([standard, member, vip]), optional,
    'The lowest tier that gets it.').
battery_input('pricing-rules', customer, attribute(pricing_tier), enum([standard, member, vip]), default(standard),
    'Any other value is standard.').
battery_input('pricing-rules', fixed(pricing), attribute(member_multiplier), number, default(0.9),
    'What a member pays of the list price.').
battery_input('pricing-rules', fixed(pricing), attribute(vip_multiplier), number, default(0.8),
    'What a vip pays of the list price.').

price_tier(_, Customer, Tier) :-
    (   var(Customer)
    ->  core_newest(Customer, pricing_tier, Given)
    ;   core_newest(Customer, pricing_tier, standard, Given)
    ),
    ( pricing_rank(Given, _) -> Tier = Given ; Tier = standard ).

discount_applicable(Item, Discount) :-
    setof(D, relation(Item, has_discount, D), Discounts),
    member(Discount, Discounts).

effective_price(Item, Customer, Price) :-
    core_newest(Item, base_price, Base),
    price_tier(Item, Customer, Tier),
    pricing_multiplier(Tier, Multiplier),
    Listed is Base * Multiplier,
    findall(Percent, pricing_offer(Item, Tier, pct_off, Percent), Percents),
    core_foldl(pricing_take_percent, Percents, Listed, Reduced),
    findall(Amount, pricing_offer(Item, Tier, flat_off, Amount), Amounts),
    sum_list(Amounts, Flat),
    ( Reduced > Flat -> Price is Reduced - Flat ; Price = 0 ).

price_capped(Item, Customer, Price) :-
    effective_price(Item, Customer, Effective),
    ( core_newest(Item, price_ceil, Ceiling), Effective > Ceiling -> Below = Ceiling ; Below = Effective ),
    ( core_newest(Item, price_floor, Floor), Below < Floor -> Price = Floor ; Price = Below ).

bulk_discount(Item, Quantity, Percent) :-
    ( var(Item) -> core_newest(Item, base_price, _) ; true ),
    findall(Least-Off,
            ( pricing_step(Qty, Pct), core_newest(Item, Qty, Least), Quantity >= Least, core_newest(Item, Pct, Off) ),
            Reached),
    ( Reached == [] -> Percent = 0 ; core_argmax(Reached, Percent) ).

pricing_step(bulk_qty_1, bulk_pct_1).
pricing_step(bulk_qty_2, bulk_pct_2).
pricing_step(bulk_qty_3, bulk_pct_3).
pricing_step(bulk_qty_4, bulk_pct_4).
pricing_step(bulk_qty_5, bulk_pct_5).

pricing_rank(standard, 0).
pricing_rank(member, 1).
pricing_rank(vip, 2).

pricing_multiplier(standard, 1).
pricing_multiplier(member, Multiplier) :- core_newest(pricing, member_multiplier, 0.9, Multiplier).
pricing_multiplier(vip, Multiplier) :- core_newest(pricing, vip_multiplier, 0.8, Multiplier).

pricing_offer(Item, Tier, Kind, Off) :-
    discount_applicable(Item, Discount),
    core_newest(Discount, requires_tier, standard, Required),
    pricing_rank(Required, Least),
    pricing_rank(Tier, Rank),
    Rank >= Least,
    core_newest(Discount, Kind, Off).

pricing_take_percent(Percent, Price0, Price) :- Price is Price0 * max(0, 100 - Percent) / 100.
