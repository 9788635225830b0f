%% Battery: d20-spells v1.0.0
%% Title: Spells and slots
%% Requires: d20-core
%% Tags: d20, spells, magic
%% Description: Fourteen spells, with slots, preparation, scaling dice, saves and concentration.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-spells', '1.0.0', auto).

battery_export('d20-spells', 'd20_spell/3',
    'd20_spell(Spell, Level, School) — the spells known to this battery; cantrips are level 0.').
battery_export('d20-spells', 'spell_range/2',
    'spell_range(Spell, Feet) — touch is 5, self is 0, and a cone or cube from the caster is its length.').
battery_export('d20-spells', 'spell_cast_action/2',
    'spell_cast_action(Spell, Action) — action or bonus_action.').
battery_export('d20-spells', 'spell_save/3',
    'spell_save(Spell, Ability, OnSuccess) — a successful save takes half the damage, or negates the spell.').
battery_export('d20-spells', 'spell_attack_roll/1',
    'spell_attack_roll(Spell) — it needs a spell attack.').
battery_export('d20-spells', 'spell_concentration/1',
    'spell_concentration(Spell) — it needs concentration.').
battery_export('d20-spells', 'spell_damage_type/2',
    'spell_damage_type(Spell, Type) — the damage that it deals.').
battery_export('d20-spells', 'spell_known/2',
    'spell_known(Caster, Spell) — the caster knows it.').
battery_export('d20-spells', 'spell_castable/2',
    'spell_castable(Caster, Spell) — it is known and, for a caster who prepares spells, prepared or a cantrip.').
battery_export('d20-spells', 'spell_slots_total/3',
    'spell_slots_total(Caster, Level, Count) — for slot levels 1 to 9.').
battery_export('d20-spells', 'spell_slots_expended/3',
    'spell_slots_expended(Caster, Level, Count) — how many are used.').
battery_export('d20-spells', 'spell_slot_available/2',
    'spell_slot_available(Caster, Level) — one is left.').
battery_export('d20-spells', 'd20_can_cast/3',
    'd20_can_cast(Caster, Spell, SlotLevel) — it is castable with a free slot of its level or higher; a cantrip \
takes SlotLevel 0.').
battery_export('d20-spells', 'spell_effective_dice/5',
    'spell_effective_dice(Spell, CasterLevel, SlotLevel, Count, Faces) — the damage dice, over all darts or rays. \
Each d4 of magic_missile also adds 1.').
battery_export('d20-spells', 'spell_heal_profile/4',
    'spell_heal_profile(Spell, SlotLevel, Count, Faces) — the healing dice, to which the casting modifier is added.').
battery_export('d20-spells', 'd20_spell_save/5',
    'd20_spell_save(Caster, Target, Spell, Roll, Outcome) — save_success or save_failure; fails for a spell with no \
save.').
battery_export('d20-spells', 'd20_concentration_dc/2',
    'd20_concentration_dc(Damage, DC) — half the damage, and at least 10.').
battery_export('d20-spells', 'd20_concentration_check/4',
    'd20_concentration_check(Creature, Damage, Roll, Outcome) — holds or broken, by a con save.').

battery_input('d20-spells', caster, attribute('slots_l<n>'), integer, default(0),
    'Slots of level n, and how many are spent.').
battery_input('d20-spells', caster, attribute('slots_l<n>_used'), integer, default(0),
    'Slots of level n, and how many are spent.').
battery_input('d20-spells', caster, attribute(prepares_spells), bool, default(false),
    'It casts only what it has prepared, and cantrips.').
battery_input('d20-spells', caster, relation(knows_spell), atom, optional, 'A spell.').
battery_input('d20-spells', caster, relation(prepared_spell), atom, optional, 'A spell.').

d20_spell(fire_bolt, 0, evocation).
d20_spell(ray_of_frost, 0, evocation).
d20_spell(sacred_flame, 0, evocation).
d20_spell(magic_missile, 1, evocation).
d20_spell(burning_hands, 1, evocation).
d20_spell(cure_wounds, 1, evocation).
d20_spell(healing_word, 1, evocation).
d20_spell(bless, 1, enchantment).
d20_spell(shield_of_faith, 1, abjuration).
d20_spell(thunderwave, 1, evocation).
d20_spell(hold_person, 2, enchantment).
d20_spell(misty_step, 2, conjuration).
d20_spell(scorching_ray, 2, evocation).
d20_spell(web, 2, conjuration).

spell_range(fire_bolt, 120).
spell_range(ray_of_frost, 60).
spell_range(sacred_flame, 60).
spell_range(magic_missile, 120).
spell_range(burning_hands, 15).
spell_range(cure_wounds, 5).
spell_range(healing_word, 60).
spell_range(bless, 30).
spell_range(shield_of_faith, 60).
spell_range(thunderwave, 15).
spell_range(hold_person, 60).
spell_range(misty_step, 0).
spell_range(scorching_ray, 120).
spell_range(web, 60).

spell_damage_type(fire_bolt, fire).
spell_damage_type(ray_of_frost, cold).
spell_damage_type(sacred_flame, radiant).
spell_damage_type(magic_missile, force).
spell_damage_type(burning_hands, fire).
spell_damage_type(thunderwave, thunder).
spell_damage_type(scorching_ray, fire).

spell_cast_action(Spell, Action) :-
    d20_spell(Spell, _, _),
    (   memberchk(Spell, [healing_word, shield_of_faith, misty_step])
    ->  Action = bonus_action
    ;   Action = action
    ).

spell_save(sacred_flame, dex, negates).
spell_save(burning_hands, dex, half).
spell_save(thunderwave, con, half).
spell_save(hold_person, wis, negates).
spell_save(web, dex, negates).

spell_attack_roll(fire_bolt).
spell_attack_roll(ray_of_frost).
spell_attack_roll(scorching_ray).

spell_concentration(bless).
spell_concentration(shield_of_faith).
spell_concentration(hold_person).
spell_concentration(web).

% spell_dice(Spell, Count, MorePerStep, Faces)
spell_dice(fire_bolt, 1, 1, 10).
spell_dice(ray_of_frost, 1, 1, 8).
spell_dice(sacred_flame, 1, 1, 8).
spell_dice(magic_missile, 3, 1, 4).
spell_dice(burning_hands, 3, 1, 6).
spell_dice(thunderwave, 2, 1, 8).
spell_dice(scorching_ray, 6, 2, 6).

spell_known(Caster, Spell) :- core_related(Caster, knows_spell, Spell).

spell_castable(Caster, Spell) :-
    spell_known(Caster, Spell),
    (   d20_spell(Spell, 0, _)
    ->  true
    ;   core_newest(Caster, prepares_spells, true)
    ->  once(relation(Caster, prepared_spell, Spell))
    ;   true
    ).

spell_slots_total(Caster, Level, Count) :-
    core_given([Caster], spell_slots_total/3),
    spell_slot_count(Caster, Level, '', Count).

spell_slots_expended(Caster, Level, Count) :-
    core_given([Caster], spell_slots_expended/3),
    spell_slot_count(Caster, Level, '_used', Count).

spell_slot_count(Caster, Level, Suffix, Count) :-
    nth1(Level, [slots_l1, slots_l2, slots_l3, slots_l4, slots_l5, slots_l6, slots_l7, slots_l8, slots_l9], Name),
    atom_concat(Name, Suffix, Key),
    core_newest(Caster, Key, 0, Count).

spell_slot_available(Caster, Level) :-
    spell_slots_total(Caster, Level, Total),
    spell_slots_expended(Caster, Level, Used),
    Used < Total.

d20_can_cast(Caster, Spell, SlotLevel) :-
    spell_castable(Caster, Spell),
    d20_spell(Spell, Level, _),
    (   Level =:= 0
    ->  SlotLevel = 0
    ;   spell_slot_available(Caster, SlotLevel),
        SlotLevel >= Level
    ).

% A cantrip gains a die at caster levels 5, 11 and 17.
spell_effective_dice(Spell, CasterLevel, SlotLevel, Count, Faces) :-
    spell_dice(Spell, Base, More, Faces),
    d20_spell(Spell, Level, _),
    (   Level =:= 0
    ->  Steps is min(3, (CasterLevel + 1) // 6)
    ;   core_between(Level, 9, SlotLevel),
        Steps is SlotLevel - Level
    ),
    Count is Base + More * Steps.

spell_heal_profile(Spell, SlotLevel, SlotLevel, Faces) :-
    member(Spell-Faces, [cure_wounds-8, healing_word-4]),
    core_between(1, 9, SlotLevel).

d20_spell_save(Caster, Target, Spell, Roll, Outcome) :-
    spell_save(Spell, Ability, _),
    spell_save_dc(Caster, DC),
    (   d20_save(Target, Ability, Roll, DC)
    ->  Outcome = save_success
    ;   Outcome = save_failure
    ).

d20_concentration_dc(Damage, DC) :- DC is max(10, Damage // 2).

d20_concentration_check(Creature, Damage, Roll, Outcome) :-
    d20_concentration_dc(Damage, DC),
    ( d20_save(Creature, con, Roll, DC) -> Outcome = holds ; Outcome = broken ).
