%% Battery: d20-conditions v1.0.0
%% Title: Conditions and exhaustion
%% Requires: (nothing)
%% Tags: d20, conditions, exhaustion
%% Description: What the fourteen conditions and the six levels of exhaustion do to a creature.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-conditions', '1.0.0', auto).

battery_export('d20-conditions', 'd20_condition_active/2',
    'd20_condition_active(Creature, Condition) — each condition once. The paralyzed, petrified, stunned and \
unconscious are also incapacitated.').
battery_export('d20-conditions', 'condition_effect/3',
    'condition_effect(Condition, Effect, Value) — the table of what each condition does.').
battery_export('d20-conditions', 'exhaustion_level/2',
    'exhaustion_level(Creature, Level) — from 0 to 6.').
battery_export('d20-conditions', 'active_exhaustion_effect/3',
    'active_exhaustion_effect(Creature, Effect, Value) — the effects of this level of exhaustion and those below \
it.').
battery_export('d20-conditions', 'condition_blocks_action/1',
    'condition_blocks_action(Creature) — it is incapacitated, or dead of exhaustion.').
battery_export('d20-conditions', 'condition_blocks_reaction/1',
    'condition_blocks_reaction(Creature) — whatever blocks actions blocks reactions.').
battery_export('d20-conditions', 'condition_grants_advantage_on_attack/2',
    'condition_grants_advantage_on_attack(Attacker, Target) — a condition on either gives advantage; a prone target \
does so only when adjacent.').
battery_export('d20-conditions', 'condition_imposes_disadvantage_on_attack/2',
    'condition_imposes_disadvantage_on_attack(Attacker, Target) — a condition on either, or the third level of \
exhaustion, gives disadvantage.').

battery_input('d20-conditions', creature, attribute(condition), atom, optional,
    'One fact for each condition; add prone when a creature falls unconscious.').
battery_input('d20-conditions', creature, attribute(exhaustion), integer, default(0), 'The level of exhaustion.').
battery_input('d20-conditions', creature, relation(adjacent_to), ref(creature), optional,
    'Within five feet; holds both ways.').
battery_input('d20-conditions', creature, relation(can_see), ref(creature), optional,
    'A frightened attacker has the target in sight.').

condition_effect(blinded, sight_checks, fail).
condition_effect(blinded, attack_rolls, disadvantage).
condition_effect(blinded, attacks_against, advantage).
condition_effect(charmed, can_attack_charmer, false).
condition_effect(charmed, charmer_social_checks, advantage).
condition_effect(deafened, hearing_checks, fail).
condition_effect(frightened, attack_rolls, disadvantage_in_sight).
condition_effect(frightened, ability_checks, disadvantage_in_sight).
condition_effect(frightened, can_approach_source, false).
condition_effect(grappled, speed, 0).
condition_effect(incapacitated, can_act, false).
condition_effect(incapacitated, can_react, false).
condition_effect(invisible, attack_rolls, advantage).
condition_effect(invisible, attacks_against, disadvantage).
condition_effect(paralyzed, incapacitated, true).
condition_effect(paralyzed, speed, 0).
condition_effect(paralyzed, str_saves, fail).
condition_effect(paralyzed, dex_saves, fail).
condition_effect(paralyzed, attacks_against, advantage).
condition_effect(paralyzed, adjacent_hits, critical).
condition_effect(petrified, incapacitated, true).
condition_effect(petrified, speed, 0).
condition_effect(petrified, str_saves, fail).
condition_effect(petrified, dex_saves, fail).
condition_effect(petrified, attacks_against, advantage).
condition_effect(petrified, resistance, all).
condition_effect(petrified, immunity, poison).
condition_effect(poisoned, attack_rolls, disadvantage).
condition_effect(poisoned, ability_checks, disadvantage).
condition_effect(prone, movement, crawl).
condition_effect(prone, attack_rolls, disadvantage).
condition_effect(prone, adjacent_attacks_against, advantage).
condition_effect(prone, distant_attacks_against, disadvantage).
condition_effect(restrained, speed, 0).
condition_effect(restrained, attack_rolls, disadvantage).
condition_effect(restrained, attacks_against, advantage).
condition_effect(restrained, dex_saves, disadvantage).
condition_effect(stunned, incapacitated, true).
condition_effect(stunned, speed, 0).
condition_effect(stunned, str_saves, fail).
condition_effect(stunned, dex_saves, fail).
condition_effect(stunned, attacks_against, advantage).
condition_effect(unconscious, incapacitated, true).
condition_effect(unconscious, speed, 0).
condition_effect(unconscious, str_saves, fail).
condition_effect(unconscious, dex_saves, fail).
condition_effect(unconscious, attacks_against, advantage).
condition_effect(unconscious, adjacent_hits, critical).
condition_effect(unconscious, falls_prone, true).

d20_condition_active(Creature, Condition) :-
    setof(Found, d20_condition_held(Creature, Found), Conditions),
    member(Condition, Conditions).

d20_condition_held(Creature, Condition) :- attribute(Creature, condition, Condition).
d20_condition_held(Creature, incapacitated) :- d20_affected(Creature, incapacitated, true).

d20_affected(Creature, Effect, Value) :-
    attribute(Creature, condition, Condition),
    condition_effect(Condition, Effect, Value).

exhaustion_level(Creature, Level) :-
    (   var(Creature)
    ->  core_newest(Creature, exhaustion, Stated)
    ;   core_newest(Creature, exhaustion, 0, Stated)
    ),
    Level is max(0, min(6, Stated)).

% d20_exhaustion(From, To, Effect, Value): the levels at which an effect holds.
d20_exhaustion(1, 6, ability_checks, disadvantage).
d20_exhaustion(2, 4, speed, halved).
d20_exhaustion(3, 6, attack_rolls, disadvantage).
d20_exhaustion(3, 6, saving_throws, disadvantage).
d20_exhaustion(4, 6, hp_max, halved).
d20_exhaustion(5, 6, speed, 0).
d20_exhaustion(6, 6, dead, true).

active_exhaustion_effect(Creature, Effect, Value) :-
    exhaustion_level(Creature, Level),
    d20_exhaustion(From, To, Effect, Value),
    Level >= From,
    Level =< To.

condition_blocks_action(Creature) :- d20_condition_active(Creature, incapacitated).
condition_blocks_action(Creature) :-
    active_exhaustion_effect(Creature, dead, true),
    \+ d20_condition_held(Creature, incapacitated).

condition_blocks_reaction(Creature) :- condition_blocks_action(Creature).

d20_adjacent(A, B) :-
    ( relation(A, adjacent_to, B) -> true ; relation(B, adjacent_to, A) ).

condition_grants_advantage_on_attack(Attacker, Target) :-
    core_given([Attacker, Target], condition_grants_advantage_on_attack/2),
    once(d20_attack_swayed(Attacker, Target, advantage)).

condition_imposes_disadvantage_on_attack(Attacker, Target) :-
    core_given([Attacker, Target], condition_imposes_disadvantage_on_attack/2),
    once(d20_attack_swayed(Attacker, Target, disadvantage)).

d20_attack_swayed(Attacker, _, Way) :- d20_affected(Attacker, attack_rolls, Way).
d20_attack_swayed(Attacker, _, Way) :- active_exhaustion_effect(Attacker, attack_rolls, Way).
d20_attack_swayed(_, Target, Way) :- d20_affected(Target, attacks_against, Way).
d20_attack_swayed(Attacker, Target, Way) :-
    (   d20_adjacent(Attacker, Target)
    ->  d20_affected(Target, adjacent_attacks_against, Way)
    ;   d20_affected(Target, distant_attacks_against, Way)
    ).
d20_attack_swayed(Attacker, Target, disadvantage) :-
    d20_affected(Attacker, attack_rolls, disadvantage_in_sight),
    relation(Attacker, can_see, Target).
