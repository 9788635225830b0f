%% Battery: loyalty v1.0.0
%% Title: Loyalty
%% Requires: (nothing)
%% Tags: points, rewards, customers
%% Description: Points, tiers, rewards and benefits of a loyalty programme.

battery_module(loyalty, '1.0.0', auto).

battery_export(loyalty, 'loyalty_tier/2',
    'loyalty_tier(Customer, Tier) — bronze, silver, gold or platinum, by lifetime points. Spending never lowers it.').
battery_export(loyalty, 'points_balance/2',
    'points_balance(Customer, Points) — lifetime points less those redeemed; negative if overspent.').
battery_export(loyalty, 'points_to_redeem/3',
    'points_to_redeem(Customer, Reward, Points) — the reward''s cost times the multiplier of the customer''s tier, \
to the nearest point.').
battery_export(loyalty, 'reward_eligible/2',
    'reward_eligible(Customer, Reward) — the balance covers what this customer would pay.').
battery_export(loyalty, 'tier_benefit/3',
    'tier_benefit(Customer, Benefit, Value) — a benefit of the customer''s tier.').

battery_input(loyalty, customer, attribute(lifetime_points), number, key, 'All points ever earned; 0 if absent.').
battery_input(loyalty, customer, attribute(redeemed_points), number, default(0), 'All points ever spent.').
battery_input(loyalty, reward, attribute(points_cost), number, key, 'Its cost before any tier''s multiplier.').
battery_input(loyalty, tier, relation(has_benefit), ref(benefit), key,
    'One fact for each benefit. A tier does not inherit those of lower tiers.').
battery_input(loyalty, benefit, attribute(benefit_value), number, optional, 'What it is worth; true if absent.').
battery_input(loyalty, fixed(loyalty), attribute(silver_threshold), number, default(500),
    'The lifetime points for silver.').
battery_input(loyalty, fixed(loyalty), attribute(gold_threshold), number, default(2000),
    'The lifetime points for gold.').
battery_input(loyalty, fixed(loyalty), attribute(platinum_threshold), number, default(5000),
    'The lifetime points for platinum.').
battery_input(loyalty, fixed(loyalty), attribute(bronze_redemption_multiplier), number, default(1.0),
    'What bronze pays of a cost.').
battery_input(loyalty, fixed(loyalty), attribute(silver_redemption_multiplier), number, default(1.0),
    'What silver pays of a cost.').
battery_input(loyalty, fixed(loyalty), attribute(gold_redemption_multiplier), number, default(0.85),
    'What gold pays of a cost.').
battery_input(loyalty, fixed(loyalty), attribute(platinum_redemption_multiplier), number, default(0.7),
    'What platinum pays of a cost.').

loyalty_tier(Customer, Tier) :-
    loyalty_earned(Customer, Points),
    (   loyalty_threshold(Reached, Setting, Default), core_newest(loyalty, Setting, Default, Least), Points >= Least
    ->  Tier = Reached
    ;   Tier = bronze
    ).

points_balance(Customer, Points) :-
    loyalty_earned(Customer, Earned),
    core_newest(Customer, redeemed_points, 0, Spent),
    Points is Earned - Spent.

points_to_redeem(Customer, Reward, Points) :-
    loyalty_tier(Customer, Tier),
    loyalty_multiplier(Tier, Setting, Default),
    core_newest(loyalty, Setting, Default, Multiplier),
    core_newest(Reward, points_cost, Cost),
    Points is round(float(Cost * Multiplier)).

reward_eligible(Customer, Reward) :-
    points_balance(Customer, Balance),
    points_to_redeem(Customer, Reward, Cost),
    Balance >= Cost.

tier_benefit(Customer, Benefit, Value) :-
    loyalty_tier(Customer, Tier),
    setof(B, relation(Tier, has_benefit, B), Benefits),
    member(Benefit, Benefits),
    core_newest(Benefit, benefit_value, true, Value).

loyalty_earned(Customer, Points) :-
    (   var(Customer)
    ->  core_newest(Customer, lifetime_points, Points)
    ;   core_newest(Customer, lifetime_points, 0, Points)
    ).

loyalty_threshold(platinum, platinum_threshold, 5000).
loyalty_threshold(gold, gold_threshold, 2000).
loyalty_threshold(silver, silver_threshold, 500).

loyalty_multiplier(bronze, bronze_redemption_multiplier, 1.0).
loyalty_multiplier(silver, silver_redemption_multiplier, 1.0).
loyalty_multiplier(gold, gold_redemption_multiplier, 0.85).
loyalty_multiplier(platinum, platinum_redemption_multiplier, 0.7).
