%% Battery: prob-detection v1.0.0
%% Title: Detection
%% Requires: prob-core-iso, combat
%% Tags: games, probability, stealth
%% Description: The chance that a guard notices a player, from perception, stealth, disguise and surroundings.

battery_module('prob-detection', '1.0.0', auto).

battery_export('prob-detection', 'detected/2',
    'detected(Guard, Player) — weighted by detection_probability/3; guards are independent. Ask with probability/2.').
battery_export('prob-detection', 'detection_probability/3',
    'detection_probability(Guard, Player, P) — a tenth of perception, times the factors for alertness, surroundings, \
stealth and disguise, at most 1. It is 0.0 for a guard who is defeated, sleeping, stunned or frozen. Player must be bound.').
battery_export('prob-detection', 'stealth_success/2',
    'stealth_success(Guard, Player) — the chance of detection is under 0.5.').
battery_export('prob-detection', 'environmental_detection_factor/2',
    'environmental_detection_factor(Any, Factor) — the product of the world''s factors for light, weather and noise. \
The first argument is ignored.').

battery_input('prob-detection', guard, attribute(perception), number, key, 'From 1 to 10; 5 for a named guard with none.').
battery_input('prob-detection', guard, attribute(alert_state), atom, optional, 'active multiplies by 1.5.').
battery_input('prob-detection', guard, attribute(faction), atom, optional, 'The faction that a disguise must match.').
battery_input('prob-detection', player, attribute(stealth_bonus), number, default(0),
    'Each point takes off a tenth of the chance.').
battery_input('prob-detection', player, relation(has_item), ref(item), optional, 'What the player carries.').
battery_input('prob-detection', item, attribute(disguise_faction), atom, optional,
    'Multiplies by 0.25 before that faction''s guards. Disguises do not stack.').
battery_input('prob-detection', fixed(world), attribute(light_level), atom, optional, 'bright 1.25, dim 0.75, dark 0.5.').
battery_input('prob-detection', fixed(world), attribute(weather), atom, optional, 'rain 0.8, storm 0.6, fog 0.5.').
battery_input('prob-detection', fixed(world), attribute(noise_level), atom, optional, 'quiet 1.25, loud 0.75.').

prob_rule(detected(Guard, Player), P) :- detection_probability(Guard, Player, P).

detected(Guard, Player) :- prob_plain_call(detected(Guard, Player)).

detection_probability(Guard, Player, P) :-
    ( var(Player) -> throw(error(instantiation_error, detection_probability/3)) ; true ),
    ( var(Guard) -> core_newest(Guard, perception, Perception) ; core_newest(Guard, perception, 5, Perception) ),
    (   detection_unaware(Guard)
    ->  P = 0.0
    ;   ( core_newest(Guard, alert_state, active) -> Alertness = 1.5 ; Alertness = 1 ),
        ( detection_disguised(Guard, Player) -> Disguise = 0.25 ; Disguise = 1 ),
        environmental_detection_factor(Guard, Surroundings),
        core_newest(Player, stealth_bonus, 0, Stealth),
        Chance is max(0, Perception) * max(0, 10 - Stealth) * Alertness * Disguise * Surroundings / 100,
        core_clamp(Chance, 0.0, 1.0, P)
    ).

stealth_success(Guard, Player) :-
    detection_probability(Guard, Player, P),
    P < 0.5.

environmental_detection_factor(_, Factor) :-
    foldl(detection_times_factor, [light_level, weather, noise_level], 1.0, Factor).

detection_times_factor(Name, Factor0, Factor) :-
    (   core_newest(world, Name, Value), detection_factor(Name, Value, Own)
    ->  Factor is Factor0 * Own
    ;   Factor = Factor0
    ).

detection_factor(light_level, bright, 1.25).
detection_factor(light_level, dim, 0.75).
detection_factor(light_level, dark, 0.5).
detection_factor(weather, rain, 0.8).
detection_factor(weather, storm, 0.6).
detection_factor(weather, fog, 0.5).
detection_factor(noise_level, quiet, 1.25).
detection_factor(noise_level, loud, 0.75).

detection_unaware(Guard) :- is_defeated(Guard).
detection_unaware(Guard) :- member(Effect, [sleeping, stunned, frozen]), status_effect_active(Guard, Effect).

detection_disguised(Guard, Player) :-
    core_newest(Guard, faction, Faction),
    relation(Player, has_item, Item),
    core_newest(Item, disguise_faction, Faction).
