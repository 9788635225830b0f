%% Battery: d20-core v1.0.0
%% Title: Abilities, skills and saves
%% Requires: (nothing)
%% Tags: d20, abilities, skills, saves
%% Description: Ability modifiers, proficiency, skill checks, saving throws and attack bonuses. The caller rolls the
%%   dice.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-core', '1.0.0', auto).

battery_export('d20-core', 'ability_modifier/2',
    'ability_modifier(Score, Mod) — half of Score minus 10, rounded down.').
battery_export('d20-core', 'proficiency_bonus/2',
    'proficiency_bonus(Level, Bonus) — 2 at level 1, and one more every four levels, up to level or challenge 30.').
battery_export('d20-core', 'skill_modifier/3',
    'skill_modifier(Creature, Skill, Mod) — for each of the 18 skills: the fixed total if there is one, else the \
ability modifier plus proficiency, doubled by expertise.').
battery_export('d20-core', 'saving_throw_modifier/3',
    'saving_throw_modifier(Creature, Ability, Mod) — the ability modifier, plus proficiency where save_<ability> is \
true.').
battery_export('d20-core', 'passive_perception/2',
    'passive_perception(Creature, Score) — 10 plus the perception modifier.').
battery_export('d20-core', 'spell_save_dc/2',
    'spell_save_dc(Creature, DC) — 8 plus proficiency plus the casting modifier; fails without a \
spellcasting_ability.').
battery_export('d20-core', 'attack_bonus/3',
    'attack_bonus(Creature, Type, Bonus) — the bonus to hit, for Type melee, ranged or spell.').
battery_export('d20-core', 'd20_check/4',
    'd20_check(Creature, Skill, Roll, DC) — Roll plus the skill modifier meets DC.').
battery_export('d20-core', 'd20_save/4',
    'd20_save(Creature, Ability, Roll, DC) — Roll plus the save modifier meets DC. The paralyzed, petrified, stunned \
and unconscious fail every str and dex save.').
battery_export('d20-core', 'd20_contest/7',
    'd20_contest(A, SkillA, RollA, B, SkillB, RollB, Outcome) — Outcome is a_wins, b_wins or tie.').

battery_input('d20-core', creature, attribute(str), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(dex), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(con), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(int), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(wis), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(cha), integer, default(10), 'An ability score.').
battery_input('d20-core', creature, attribute(level), integer, default(1), 'Sets the proficiency bonus.').
battery_input('d20-core', creature, attribute('skill_<skill>'), integer, optional, 'A fixed total for the skill.').
battery_input('d20-core', creature, attribute('proficient_<skill>'), bool, default(false),
    'Adds the proficiency bonus; expertise adds it twice.').
battery_input('d20-core', creature, attribute('expertise_<skill>'), bool, default(false),
    'Adds the proficiency bonus; expertise adds it twice.').
battery_input('d20-core', creature, attribute('save_<ability>'), bool, default(false),
    'Adds the proficiency bonus; expertise adds it twice.').
battery_input('d20-core', creature, attribute(proficient_attack), bool, default(false),
    'Adds the proficiency bonus; expertise adds it twice.').
battery_input('d20-core', creature, attribute(spellcasting_ability), atom, optional, 'The ability that spells use.').
battery_input('d20-core', creature, attribute(attack_bonus), integer, optional,
    'A fixed total for every type of attack.').
battery_input('d20-core', creature, attribute(attack_ability), atom, optional,
    'Replaces str in melee and dex at range.').
battery_input('d20-core', creature, attribute(finesse_attack), bool, default(false),
    'Melee uses the better of str and dex.').
battery_input('d20-core', creature, attribute(condition), atom, optional, 'One fact for each condition.').

ability_modifier(Score, Mod) :- Mod is (Score - 10) div 2.

proficiency_bonus(Level, Bonus) :- core_between(1, 30, Level), Bonus is 2 + (Level - 1) // 4.

entity_ability_mod(Creature, Ability, Mod) :-
    member(Ability, [str, dex, con, int, wis, cha]),
    core_newest(Creature, Ability, 10, Score),
    ability_modifier(Score, Mod).

d20_proficiency(Creature, Bonus) :-
    core_newest(Creature, level, 1, Level),
    Bonus is 2 + ( max(1, Level) - 1 ) // 4.

% The attribute named Prefix followed by Name is true.
d20_trained(Creature, Prefix, Name) :-
    atom_concat(Prefix, Name, Key),
    core_newest(Creature, Key, true).

d20_finesse_mod(Creature, Mod) :-
    core_newest(Creature, finesse_attack, true),
    entity_ability_mod(Creature, str, Str),
    entity_ability_mod(Creature, dex, Dex),
    Mod is max(Str, Dex).

d20_skill(acrobatics, dex).
d20_skill(animal_handling, wis).
d20_skill(arcana, int).
d20_skill(athletics, str).
d20_skill(deception, cha).
d20_skill(history, int).
d20_skill(insight, wis).
d20_skill(intimidation, cha).
d20_skill(investigation, int).
d20_skill(medicine, wis).
d20_skill(nature, int).
d20_skill(perception, wis).
d20_skill(performance, cha).
d20_skill(persuasion, cha).
d20_skill(religion, int).
d20_skill(sleight_of_hand, dex).
d20_skill(stealth, dex).
d20_skill(survival, wis).

skill_modifier(Creature, Skill, Mod) :-
    core_given([Creature], skill_modifier/3),
    d20_skill(Skill, Ability),
    atom_concat(skill_, Skill, Key),
    (   core_newest(Creature, Key, Fixed)
    ->  Mod = Fixed
    ;   entity_ability_mod(Creature, Ability, Base),
        d20_proficiency(Creature, Bonus),
        d20_skill_training(Creature, Skill, Times),
        Mod is Base + Times * Bonus
    ).

d20_skill_training(Creature, Skill, Times) :-
    (   d20_trained(Creature, expertise_, Skill)
    ->  Times = 2
    ;   d20_trained(Creature, proficient_, Skill)
    ->  Times = 1
    ;   Times = 0
    ).

saving_throw_modifier(Creature, Ability, Mod) :-
    core_given([Creature], saving_throw_modifier/3),
    entity_ability_mod(Creature, Ability, Base),
    (   d20_trained(Creature, save_, Ability)
    ->  d20_proficiency(Creature, Bonus)
    ;   Bonus = 0
    ),
    Mod is Base + Bonus.

passive_perception(Creature, Score) :- skill_modifier(Creature, perception, Mod), Score is 10 + Mod.

d20_casting_bonus(Creature, Bonus) :-
    core_newest(Creature, spellcasting_ability, Ability),
    entity_ability_mod(Creature, Ability, Mod),
    d20_proficiency(Creature, Proficiency),
    Bonus is Mod + Proficiency.

spell_save_dc(Creature, DC) :- d20_casting_bonus(Creature, Bonus), DC is 8 + Bonus.

attack_bonus(Creature, Type, Bonus) :-
    core_given([Creature], attack_bonus/3),
    member(Type, [melee, ranged, spell]),
    (   core_newest(Creature, attack_bonus, Fixed)
    ->  Bonus = Fixed
    ;   Type == spell
    ->  d20_casting_bonus(Creature, Bonus)
    ;   d20_weapon_mod(Type, Creature, Mod),
        d20_weapon_proficiency(Creature, Proficiency),
        Bonus is Mod + Proficiency
    ).

d20_weapon_proficiency(Creature, Bonus) :-
    (   core_newest(Creature, proficient_attack, true)
    ->  d20_proficiency(Creature, Bonus)
    ;   Bonus = 0
    ).

d20_weapon_mod(melee, Creature, Mod) :-
    (   d20_finesse_mod(Creature, Best)
    ->  Mod = Best
    ;   core_newest(Creature, attack_ability, str, Ability),
        entity_ability_mod(Creature, Ability, Mod)
    ).
d20_weapon_mod(ranged, Creature, Mod) :-
    core_newest(Creature, attack_ability, dex, Ability),
    entity_ability_mod(Creature, Ability, Mod).

d20_check(Creature, Skill, Roll, DC) :- skill_modifier(Creature, Skill, Mod), Roll + Mod >= DC.

d20_save(Creature, Ability, Roll, DC) :-
    saving_throw_modifier(Creature, Ability, Mod),
    \+ d20_helpless(Creature, Ability),
    Roll + Mod >= DC.

d20_helpless(Creature, Ability) :-
    memberchk(Ability, [str, dex]),
    attribute(Creature, condition, Condition),
    memberchk(Condition, [paralyzed, petrified, stunned, unconscious]).

d20_contest(A, SkillA, RollA, B, SkillB, RollB, Outcome) :-
    skill_modifier(A, SkillA, ModA),
    skill_modifier(B, SkillB, ModB),
    Lead is RollA + ModA - RollB - ModB,
    ( Lead > 0 -> Outcome = a_wins ; Lead < 0 -> Outcome = b_wins ; Outcome = tie ).
