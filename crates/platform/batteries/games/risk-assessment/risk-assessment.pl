%% Battery: risk-assessment v1.0.0
%% Title: Fight or flee
%% Requires: (nothing)
%% Tags: combat, risk
%% Description: An estimate of a fight in which the two trade fixed blows, the player first.

battery_module('risk-assessment', '1.0.0', auto).

battery_export('risk-assessment', 'survival_probability/4',
    'survival_probability(Player, Enemy, HPLeft, Probability) — the hit points left after the fight, and their share \
of those at the start: a margin of safety, not the odds of dice.').
battery_export('risk-assessment', 'recommended_action/3',
    'recommended_action(Player, Enemy, Action) — fight when that share is above 0.6, else flee.').
battery_export('risk-assessment', 'kills_to_exhaust/4',
    'kills_to_exhaust(Player, Enemy, MaxHP, Count) — how many such enemies the player can beat in a row from MaxHP \
and live; unlimited if they do no harm.').
battery_export('risk-assessment', 'fight_outcome_summary/5',
    'fight_outcome_summary(Player, Enemy, Turns, DamageTaken, Probability) — the blows needed to win and the damage \
taken meanwhile; both are unlimited if the player does no damage.').

battery_input('risk-assessment', fighter, attribute(hp), number, required, 'Its hit points.').
battery_input('risk-assessment', fighter, attribute(base_damage), number, required, 'The damage of each blow.').

survival_probability(Player, Enemy, HPLeft, Probability) :-
    core_newest(Player, hp, Points),
    risk_exchange(Player, Enemy, _, Taken),
    risk_margin(Points, Taken, HPLeft, Probability).

risk_margin(Points, Taken, Left, Share) :-
    (   Taken \== unlimited,
        Points > Taken
    ->  Left is Points - Taken,
        Share is float(Left) / Points
    ;   Left = 0,
        Share = 0.0
    ).

% The enemy does not answer the blow that kills it.
risk_exchange(Player, Enemy, Turns, Taken) :-
    core_newest(Player, base_damage, Dealt),
    core_newest(Enemy, hp, Points),
    core_newest(Enemy, base_damage, Suffered),
    (   Points =< 0
    ->  Turns = 0,
        Taken = 0
    ;   Dealt > 0
    ->  Turns is ceiling(float(Points) / Dealt),
        Taken is (Turns - 1) * max(0, Suffered)
    ;   Turns = unlimited,
        Taken = unlimited
    ).

recommended_action(Player, Enemy, Action) :-
    survival_probability(Player, Enemy, _, Probability),
    ( Probability > 0.6 -> Action = fight ; Action = flee ).

kills_to_exhaust(Player, Enemy, MaxHP, Count) :-
    risk_exchange(Player, Enemy, _, Taken),
    (   ( Taken == unlimited ; MaxHP =< 0 )
    ->  Count = 0
    ;   Taken =:= 0
    ->  Count = unlimited
    ;   Count is ceiling(float(MaxHP) / Taken) - 1
    ).

fight_outcome_summary(Player, Enemy, Turns, DamageTaken, Probability) :-
    core_newest(Player, hp, Points),
    risk_exchange(Player, Enemy, Turns, DamageTaken),
    risk_margin(Points, DamageTaken, _, Probability).
