%% Battery: d20-monsters v1.0.0
%% Title: Sixteen monsters
%% Requires: (nothing)
%% Tags: d20, monsters, bestiary
%% Description: Stat blocks from commoner to vampire, as attributes that the other d20 batteries read. Assert a newer
%%   value to override one.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-monsters', '1.0.0', auto).

battery_export('d20-monsters', 'monster_cr/2',
    'monster_cr(Monster, CR) — the challenge rating; fractions are 0.125, 0.25 and 0.5.').
battery_export('d20-monsters', 'monster_type/2',
    'monster_type(Monster, Type) — humanoid, undead, beast and so on.').
battery_export('d20-monsters', 'monster_xp/2',
    'monster_xp(Monster, XP) — the experience that it is worth.').
battery_export('d20-monsters', 'srd_monster/1',
    'srd_monster(Monster) — its stat block comes from the SRD.').
battery_export('d20-monsters', 'd20_monster_attack/5',
    'd20_monster_attack(Monster, AttackBonus, DamageDice, DamageBonus, DamageType) — its main melee attack, with \
dice such as ''1d6''.').

battery_input('d20-monsters', monster, attribute(cr), number, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(xp), number, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(attack_bonus), number, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(damage_bonus), number, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(monster_type), atom, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(damage_dice), atom, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(damage_type), atom, optional, 'As in its stat block.').
battery_input('d20-monsters', monster, attribute(srd), bool, default(false), 'Marks an SRD monster.').

monster_cr(Monster, CR) :- core_newest(Monster, cr, CR).

monster_type(Monster, Type) :- core_newest(Monster, monster_type, Type).

monster_xp(Monster, XP) :- monster_cr(Monster, _), core_newest(Monster, xp, XP).

srd_monster(Monster) :- core_newest(Monster, srd, true).

d20_monster_attack(Monster, AttackBonus, DamageDice, DamageBonus, DamageType) :-
    core_newest(Monster, damage_dice, DamageDice),
    core_newest(Monster, attack_bonus, AttackBonus),
    core_newest(Monster, damage_bonus, 0, DamageBonus),
    core_newest(Monster, damage_type, bludgeoning, DamageType).

% resist_physical and immune_physical stand for nonmagical weapons. A level
% equal to the challenge rating gives a monster its proficiency bonus.

attribute(commoner, srd, true).
attribute(commoner, monster_type, humanoid).
attribute(commoner, cr, 0).
attribute(commoner, xp, 10).
attribute(commoner, ac, 10).
attribute(commoner, hp, 4).
attribute(commoner, str, 10).
attribute(commoner, dex, 10).
attribute(commoner, con, 10).
attribute(commoner, int, 10).
attribute(commoner, wis, 10).
attribute(commoner, cha, 10).
attribute(commoner, attack_bonus, 2).
attribute(commoner, damage_dice, '1d4').
attribute(commoner, damage_bonus, 0).
attribute(commoner, damage_type, bludgeoning).
attribute(commoner, hp_max, 4).

attribute(bandit, srd, true).
attribute(bandit, monster_type, humanoid).
attribute(bandit, cr, 0.125).
attribute(bandit, xp, 25).
attribute(bandit, ac, 12).
attribute(bandit, hp, 11).
attribute(bandit, str, 11).
attribute(bandit, dex, 12).
attribute(bandit, con, 12).
attribute(bandit, int, 10).
attribute(bandit, wis, 10).
attribute(bandit, cha, 10).
attribute(bandit, attack_bonus, 3).
attribute(bandit, damage_dice, '1d6').
attribute(bandit, damage_bonus, 1).
attribute(bandit, damage_type, slashing).
attribute(bandit, hp_max, 11).

attribute(guard, srd, true).
attribute(guard, monster_type, humanoid).
attribute(guard, cr, 0.125).
attribute(guard, xp, 25).
attribute(guard, ac, 16).
attribute(guard, hp, 11).
attribute(guard, str, 13).
attribute(guard, dex, 12).
attribute(guard, con, 12).
attribute(guard, int, 10).
attribute(guard, wis, 11).
attribute(guard, cha, 10).
attribute(guard, attack_bonus, 3).
attribute(guard, damage_dice, '1d6').
attribute(guard, damage_bonus, 1).
attribute(guard, damage_type, piercing).
attribute(guard, hp_max, 11).
attribute(guard, skill_perception, 2).

attribute(goblin, srd, true).
attribute(goblin, monster_type, humanoid).
attribute(goblin, cr, 0.25).
attribute(goblin, xp, 50).
attribute(goblin, ac, 15).
attribute(goblin, hp, 7).
attribute(goblin, str, 8).
attribute(goblin, dex, 14).
attribute(goblin, con, 10).
attribute(goblin, int, 10).
attribute(goblin, wis, 8).
attribute(goblin, cha, 8).
attribute(goblin, attack_bonus, 4).
attribute(goblin, damage_dice, '1d6').
attribute(goblin, damage_bonus, 2).
attribute(goblin, damage_type, slashing).
attribute(goblin, hp_max, 7).
attribute(goblin, skill_stealth, 6).

attribute(skeleton, srd, true).
attribute(skeleton, monster_type, undead).
attribute(skeleton, cr, 0.25).
attribute(skeleton, xp, 50).
attribute(skeleton, ac, 13).
attribute(skeleton, hp, 13).
attribute(skeleton, str, 10).
attribute(skeleton, dex, 14).
attribute(skeleton, con, 15).
attribute(skeleton, int, 6).
attribute(skeleton, wis, 8).
attribute(skeleton, cha, 5).
attribute(skeleton, attack_bonus, 4).
attribute(skeleton, damage_dice, '1d6').
attribute(skeleton, damage_bonus, 2).
attribute(skeleton, damage_type, piercing).
attribute(skeleton, hp_max, 13).
attribute(skeleton, vulnerable_bludgeoning, true).
attribute(skeleton, immune_poison, true).

attribute(zombie, srd, true).
attribute(zombie, monster_type, undead).
attribute(zombie, cr, 0.25).
attribute(zombie, xp, 50).
attribute(zombie, ac, 8).
attribute(zombie, hp, 22).
attribute(zombie, str, 13).
attribute(zombie, dex, 6).
attribute(zombie, con, 16).
attribute(zombie, int, 3).
attribute(zombie, wis, 6).
attribute(zombie, cha, 5).
attribute(zombie, attack_bonus, 3).
attribute(zombie, damage_dice, '1d6').
attribute(zombie, damage_bonus, 1).
attribute(zombie, damage_type, bludgeoning).
attribute(zombie, hp_max, 22).
attribute(zombie, immune_poison, true).
attribute(zombie, save_wis, true).

attribute(orc, srd, true).
attribute(orc, monster_type, humanoid).
attribute(orc, cr, 0.5).
attribute(orc, xp, 100).
attribute(orc, ac, 13).
attribute(orc, hp, 15).
attribute(orc, str, 16).
attribute(orc, dex, 12).
attribute(orc, con, 16).
attribute(orc, int, 7).
attribute(orc, wis, 11).
attribute(orc, cha, 10).
attribute(orc, attack_bonus, 5).
attribute(orc, damage_dice, '1d12').
attribute(orc, damage_bonus, 3).
attribute(orc, damage_type, slashing).
attribute(orc, hp_max, 15).
attribute(orc, skill_intimidation, 2).

attribute(shadow, srd, true).
attribute(shadow, monster_type, undead).
attribute(shadow, cr, 0.5).
attribute(shadow, xp, 100).
attribute(shadow, ac, 12).
attribute(shadow, hp, 16).
attribute(shadow, str, 6).
attribute(shadow, dex, 14).
attribute(shadow, con, 13).
attribute(shadow, int, 6).
attribute(shadow, wis, 10).
attribute(shadow, cha, 8).
attribute(shadow, attack_bonus, 4).
attribute(shadow, damage_dice, '2d6').
attribute(shadow, damage_bonus, 2).
attribute(shadow, damage_type, necrotic).
attribute(shadow, hp_max, 16).
attribute(shadow, skill_stealth, 4).
attribute(shadow, vulnerable_radiant, true).
attribute(shadow, resist_acid, true).
attribute(shadow, resist_cold, true).
attribute(shadow, resist_fire, true).
attribute(shadow, resist_lightning, true).
attribute(shadow, resist_thunder, true).
attribute(shadow, resist_physical, true).
attribute(shadow, immune_necrotic, true).
attribute(shadow, immune_poison, true).

attribute(ghoul, srd, true).
attribute(ghoul, monster_type, undead).
attribute(ghoul, cr, 1).
attribute(ghoul, xp, 200).
attribute(ghoul, ac, 12).
attribute(ghoul, hp, 22).
attribute(ghoul, str, 13).
attribute(ghoul, dex, 15).
attribute(ghoul, con, 10).
attribute(ghoul, int, 7).
attribute(ghoul, wis, 10).
attribute(ghoul, cha, 6).
attribute(ghoul, attack_bonus, 4).
attribute(ghoul, damage_dice, '2d4').
attribute(ghoul, damage_bonus, 2).
attribute(ghoul, damage_type, slashing).
attribute(ghoul, hp_max, 22).
attribute(ghoul, immune_poison, true).

attribute(giant_spider, srd, true).
attribute(giant_spider, monster_type, beast).
attribute(giant_spider, cr, 1).
attribute(giant_spider, xp, 200).
attribute(giant_spider, ac, 14).
attribute(giant_spider, hp, 26).
attribute(giant_spider, str, 14).
attribute(giant_spider, dex, 16).
attribute(giant_spider, con, 12).
attribute(giant_spider, int, 2).
attribute(giant_spider, wis, 11).
attribute(giant_spider, cha, 4).
attribute(giant_spider, attack_bonus, 5).
attribute(giant_spider, damage_dice, '1d8').
attribute(giant_spider, damage_bonus, 3).
attribute(giant_spider, damage_type, piercing).
attribute(giant_spider, hp_max, 26).
attribute(giant_spider, skill_stealth, 7).

attribute(ogre, srd, true).
attribute(ogre, monster_type, giant).
attribute(ogre, cr, 2).
attribute(ogre, xp, 450).
attribute(ogre, ac, 11).
attribute(ogre, hp, 59).
attribute(ogre, str, 19).
attribute(ogre, dex, 8).
attribute(ogre, con, 16).
attribute(ogre, int, 5).
attribute(ogre, wis, 7).
attribute(ogre, cha, 7).
attribute(ogre, attack_bonus, 6).
attribute(ogre, damage_dice, '2d8').
attribute(ogre, damage_bonus, 4).
attribute(ogre, damage_type, bludgeoning).
attribute(ogre, hp_max, 59).

attribute(manticore, srd, true).
attribute(manticore, monster_type, monstrosity).
attribute(manticore, cr, 3).
attribute(manticore, xp, 700).
attribute(manticore, ac, 14).
attribute(manticore, hp, 68).
attribute(manticore, str, 17).
attribute(manticore, dex, 16).
attribute(manticore, con, 17).
attribute(manticore, int, 7).
attribute(manticore, wis, 12).
attribute(manticore, cha, 8).
attribute(manticore, attack_bonus, 5).
attribute(manticore, damage_dice, '1d8').
attribute(manticore, damage_bonus, 3).
attribute(manticore, damage_type, piercing).
attribute(manticore, hp_max, 68).

attribute(minotaur, srd, true).
attribute(minotaur, monster_type, monstrosity).
attribute(minotaur, cr, 3).
attribute(minotaur, xp, 700).
attribute(minotaur, ac, 14).
attribute(minotaur, hp, 76).
attribute(minotaur, str, 18).
attribute(minotaur, dex, 11).
attribute(minotaur, con, 16).
attribute(minotaur, int, 6).
attribute(minotaur, wis, 16).
attribute(minotaur, cha, 9).
attribute(minotaur, attack_bonus, 6).
attribute(minotaur, damage_dice, '2d12').
attribute(minotaur, damage_bonus, 4).
attribute(minotaur, damage_type, slashing).
attribute(minotaur, hp_max, 76).
attribute(minotaur, skill_perception, 7).

attribute(troll, srd, true).
attribute(troll, monster_type, giant).
attribute(troll, cr, 5).
attribute(troll, xp, 1800).
attribute(troll, ac, 15).
attribute(troll, hp, 84).
attribute(troll, str, 18).
attribute(troll, dex, 13).
attribute(troll, con, 20).
attribute(troll, int, 7).
attribute(troll, wis, 9).
attribute(troll, cha, 7).
attribute(troll, attack_bonus, 7).
attribute(troll, damage_dice, '2d6').
attribute(troll, damage_bonus, 4).
attribute(troll, damage_type, slashing).
attribute(troll, hp_max, 84).
attribute(troll, level, 5).
attribute(troll, skill_perception, 2).

attribute(stone_golem, srd, true).
attribute(stone_golem, monster_type, construct).
attribute(stone_golem, cr, 10).
attribute(stone_golem, xp, 5900).
attribute(stone_golem, ac, 17).
attribute(stone_golem, hp, 178).
attribute(stone_golem, str, 22).
attribute(stone_golem, dex, 9).
attribute(stone_golem, con, 20).
attribute(stone_golem, int, 3).
attribute(stone_golem, wis, 11).
attribute(stone_golem, cha, 1).
attribute(stone_golem, attack_bonus, 10).
attribute(stone_golem, damage_dice, '3d8').
attribute(stone_golem, damage_bonus, 6).
attribute(stone_golem, damage_type, bludgeoning).
attribute(stone_golem, hp_max, 178).
attribute(stone_golem, level, 10).
attribute(stone_golem, immune_poison, true).
attribute(stone_golem, immune_psychic, true).
attribute(stone_golem, immune_physical, true).

attribute(vampire, srd, true).
attribute(vampire, monster_type, undead).
attribute(vampire, cr, 13).
attribute(vampire, xp, 10000).
attribute(vampire, ac, 16).
attribute(vampire, hp, 144).
attribute(vampire, str, 18).
attribute(vampire, dex, 18).
attribute(vampire, con, 18).
attribute(vampire, int, 17).
attribute(vampire, wis, 15).
attribute(vampire, cha, 18).
attribute(vampire, attack_bonus, 9).
attribute(vampire, damage_dice, '1d8').
attribute(vampire, damage_bonus, 4).
attribute(vampire, damage_type, bludgeoning).
attribute(vampire, hp_max, 144).
attribute(vampire, level, 13).
attribute(vampire, save_dex, true).
attribute(vampire, save_wis, true).
attribute(vampire, save_cha, true).
attribute(vampire, skill_perception, 7).
attribute(vampire, skill_stealth, 9).
attribute(vampire, resist_necrotic, true).
attribute(vampire, resist_physical, true).
