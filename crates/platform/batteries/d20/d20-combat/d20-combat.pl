%% Battery: d20-combat v1.0.0
%% Title: Hits and damage
%% Requires: d20-core, d20-conditions
%% Tags: d20, combat, damage, initiative
%% Description: Attack rolls against armour class, damage with resistances, advantage, initiative and death saves. The
%%   caller rolls the dice and keeps hit points.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-combat', '1.0.0', auto).

battery_export('d20-combat', 'hits_ac/3',
    'hits_ac(Attacker, Target, Roll) — a melee attack hits.').
battery_export('d20-combat', 'hits_ac/4',
    'hits_ac(Attacker, Target, Roll, Type) — 1 misses, 20 hits, and any other Roll plus the attack bonus must reach \
the armour class.').
battery_export('d20-combat', 'd20_damage/4',
    'd20_damage(Attacker, Target, DiceRoll, Final) — dice plus bonus, after immunity, resistance and vulnerability, \
never below 0.').
battery_export('d20-combat', 'd20_crit_damage/4',
    'd20_crit_damage(Attacker, Target, DiceRoll, Final) — the same with the dice, not the bonus, doubled.').
battery_export('d20-combat', 'd20_is_defeated/1',
    'd20_is_defeated(Creature) — its newest hp is 0 or less.').
battery_export('d20-combat', 'd20_initiative_order/2',
    'd20_initiative_order(Creatures, Ordered) — highest initiative first, the dex modifier standing in for a missing \
one; ties keep their order.').
battery_export('d20-combat', 'd20_resistance/3',
    'd20_resistance(Creature, Type, Factor) — 0 if immune, 0.5 if resistant, 2.0 if vulnerable, else 1.0. Resistance \
and vulnerability both apply: damage is halved, rounded down, then doubled.').
battery_export('d20-combat', 'd20_damage_category/2',
    'd20_damage_category(Type, Category) — each type is its own category; bludgeoning, piercing and slashing are \
also physical.').
battery_export('d20-combat', 'd20_can_attack/2',
    'd20_can_attack(Attacker, Target) — neither is defeated, the attacker can act (the petrified cannot) and the \
target is in range.').
battery_export('d20-combat', 'advantage_on_attack/2',
    'advantage_on_attack(Attacker, Target) — from a condition (restrained and petrified targets included), high \
ground or flanking.').
battery_export('d20-combat', 'disadvantage_on_attack/2',
    'disadvantage_on_attack(Attacker, Target) — from a condition, exhaustion or has_cover_vs.').
battery_export('d20-combat', 'd20_attack_roll_mode/3',
    'd20_attack_roll_mode(Attacker, Target, Mode) — advantage, disadvantage, or normal when neither or both hold.').
battery_export('d20-combat', 'd20_death_save/2',
    'd20_death_save(Roll, Outcome) — critical_failure on 1, failure to 9, success to 19, critical_success on 20.').
battery_export('d20-combat', 'd20_instant_death/2',
    'd20_instant_death(Creature, RemainingDamage) — the damage left after reaching 0 is at least hp_max.').

battery_input('d20-combat', creature, attribute(hp), integer, optional, 'Current and greatest hit points.').
battery_input('d20-combat', creature, attribute(hp_max), integer, optional, 'Current and greatest hit points.').
battery_input('d20-combat', creature, attribute(ac), integer, optional, 'A fixed armour class.').
battery_input('d20-combat', creature, attribute(armor_base_ac), integer, default(10),
    'The armour worn, when there is no ac.').
battery_input('d20-combat', creature, attribute(max_dex_to_ac), integer, optional,
    'The most that dex adds: 2 in medium armour.').
battery_input('d20-combat', creature, attribute(no_dex_to_ac), bool, default(false), 'Heavy armour ignores dex.').
battery_input('d20-combat', creature, attribute(shield), bool, default(false), 'Adds 2, when there is no ac.').
battery_input('d20-combat', creature, attribute(damage_bonus), integer, optional, 'Replaces the ability modifier.').
battery_input('d20-combat', creature, attribute(damage_ability), atom, default(str), 'The ability added to damage.').
battery_input('d20-combat', creature, attribute(damage_type), atom, default(bludgeoning), 'The type that it deals.').
battery_input('d20-combat', creature, attribute('immune_<type>'), bool, optional,
    'Holds unless the newest value is false.').
battery_input('d20-combat', creature, attribute('resist_<type>'), bool, optional,
    'Holds unless the newest value is false.').
battery_input('d20-combat', creature, attribute('vulnerable_<type>'), bool, optional,
    'Holds unless the newest value is false.').
battery_input('d20-combat', creature, attribute(initiative), integer, optional, 'Its initiative total.').
battery_input('d20-combat', creature, relation(out_of_range), ref(creature), optional,
    'A target that it cannot reach.').
battery_input('d20-combat', creature, relation(has_high_ground_vs), ref(creature), optional,
    'A house rule outside the SRD, from attacker to target; for SRD cover add cover_ac_bonus/2 to ac instead.').
battery_input('d20-combat', creature, relation(flanking), ref(creature), optional,
    'A house rule outside the SRD, from attacker to target; for SRD cover add cover_ac_bonus/2 to ac instead.').
battery_input('d20-combat', creature, relation(has_cover_vs), ref(creature), optional,
    'A house rule outside the SRD, from attacker to target; for SRD cover add cover_ac_bonus/2 to ac instead.').

hits_ac(Attacker, Target, Roll) :- hits_ac(Attacker, Target, Roll, melee).

hits_ac(Attacker, Target, Roll, Type) :-
    core_given([Attacker, Target], hits_ac/4),
    Roll > 1,
    attack_bonus(Attacker, Type, Bonus),
    ( Roll =:= 20 -> true ; d20_armor_class(Target, Class), Roll + Bonus >= Class ).

d20_armor_class(Creature, Class) :-
    (   core_newest(Creature, ac, Fixed)
    ->  Class = Fixed
    ;   core_newest(Creature, armor_base_ac, 10, Base),
        d20_dex_to_ac(Creature, Dex),
        d20_shield_bonus(Creature, Shield),
        Class is Base + Dex + Shield
    ).

d20_shield_bonus(Creature, Bonus) :-
    ( core_newest(Creature, shield, true) -> Bonus = 2 ; Bonus = 0 ).

d20_dex_to_ac(Creature, Bonus) :-
    (   attribute(Creature, armor_base_ac, _),
        core_newest(Creature, no_dex_to_ac, true)
    ->  Bonus = 0
    ;   entity_ability_mod(Creature, dex, Mod),
        core_newest(Creature, max_dex_to_ac, Mod, Cap),
        Bonus is min(Mod, Cap)
    ).

d20_damage(Attacker, Target, DiceRoll, Final) :-
    core_given([Attacker, Target], d20_damage/4),
    d20_damage_bonus(Attacker, Bonus),
    core_newest(Attacker, damage_type, bludgeoning, Type),
    d20_defences(Target, Type, Divisor, Multiplier),
    Final is floor(max(0, DiceRoll + Bonus)) // Divisor * Multiplier.

d20_crit_damage(Attacker, Target, DiceRoll, Final) :-
    Doubled is 2 * DiceRoll,
    d20_damage(Attacker, Target, Doubled, Final).

d20_damage_bonus(Creature, Bonus) :-
    (   core_newest(Creature, damage_bonus, Fixed)
    ->  Bonus = Fixed
    ;   core_newest(Creature, damage_ability, Ability)
    ->  entity_ability_mod(Creature, Ability, Bonus)
    ;   d20_finesse_mod(Creature, Best)
    ->  Bonus = Best
    ;   entity_ability_mod(Creature, str, Bonus)
    ).

d20_resistance(Creature, Type, Factor) :-
    core_given([Creature, Type], d20_resistance/3),
    d20_defences(Creature, Type, Divisor, Multiplier),
    ( Multiplier =:= 0 -> Factor = 0 ; Factor is float(Multiplier) / Divisor ).

d20_defences(Creature, Type, Divisor, Multiplier) :-
    ( d20_defence(Creature, resist_, Type) -> Divisor = 2 ; Divisor = 1 ),
    (   d20_defence(Creature, immune_, Type)
    ->  Multiplier = 0
    ;   d20_defence(Creature, vulnerable_, Type)
    ->  Multiplier = 2
    ;   Multiplier = 1
    ).

d20_defence(Creature, Prefix, Type) :-
    d20_damage_category(Type, Category),
    atom_concat(Prefix, Category, Key),
    core_newest(Creature, Key, Value),
    Value \== false.
d20_defence(Creature, resist_, _) :- d20_affected(Creature, resistance, all).
d20_defence(Creature, immune_, Type) :- d20_affected(Creature, immunity, Type).

d20_damage_category(Type, physical) :- member(Type, [bludgeoning, piercing, slashing]).
d20_damage_category(Type, Type).

d20_is_defeated(Creature) :- core_newest(Creature, hp, Points), Points =< 0.

d20_initiative_order(Creatures, Ordered) :-
    maplist(d20_initiative_pair, Creatures, Pairs),
    keysort(Pairs, Sorted),
    core_values(Sorted, Ordered).

d20_initiative_pair(Creature, Key-Creature) :-
    entity_ability_mod(Creature, dex, Mod),
    core_newest(Creature, initiative, Mod, Initiative),
    Key is 0.0 - Initiative.

d20_can_attack(Attacker, Target) :-
    core_given([Attacker, Target], d20_can_attack/2),
    \+ d20_is_defeated(Attacker),
    \+ d20_is_defeated(Target),
    \+ condition_blocks_action(Attacker),
    \+ relation(Attacker, out_of_range, Target).

advantage_on_attack(Attacker, Target) :-
    (   condition_grants_advantage_on_attack(Attacker, Target)
    ->  true
    ;   relation(Attacker, has_high_ground_vs, Target)
    ->  true
    ;   once(relation(Attacker, flanking, Target))
    ).

disadvantage_on_attack(Attacker, Target) :-
    (   condition_imposes_disadvantage_on_attack(Attacker, Target)
    ->  true
    ;   once(relation(Attacker, has_cover_vs, Target))
    ).

d20_attack_roll_mode(Attacker, Target, Mode) :-
    ( advantage_on_attack(Attacker, Target) -> Up = 1 ; Up = 0 ),
    ( disadvantage_on_attack(Attacker, Target) -> Down = 1 ; Down = 0 ),
    (   Up > Down
    ->  Mode = advantage
    ;   Up < Down
    ->  Mode = disadvantage
    ;   Mode = normal
    ).

d20_death_save(Roll, Outcome) :-
    core_between(1, 20, Roll),
    (   Roll =:= 1
    ->  Outcome = critical_failure
    ;   Roll < 10
    ->  Outcome = failure
    ;   Roll < 20
    ->  Outcome = success
    ;   Outcome = critical_success
    ).

d20_instant_death(Creature, RemainingDamage) :-
    core_newest(Creature, hp_max, Maximum),
    RemainingDamage >= Maximum.
