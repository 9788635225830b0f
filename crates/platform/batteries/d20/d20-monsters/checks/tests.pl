% Sixteen monsters: tests of every export.

test('all sixteen have an attack') :-
    findall(M, ( srd_monster(M), d20_monster_attack(M, _, _, _, _) ), Ms),
    length(Ms, 16).

test('a newer value overrides and a homemade monster is not from the SRD') :-
    with([attribute(orc, xp, 150), attribute(gnasher, cr, 2), attribute(hero, xp, 900)],
         ( all(X, monster_xp(orc, X), [150]),
           all(X, monster_cr(gnasher, X), [2]),
           \+ srd_monster(gnasher),
           \+ monster_xp(hero, _) )).

test('looking up a goblin') :-
    all(X, monster_cr(goblin, X), [0.25]),
    all(X, monster_xp(goblin, X), [50]),
    all(X-Y-Z-W, d20_monster_attack(goblin, X, Y, Z, W), [4-'1d6'-2-slashing]),
    all(X, monster_type(X, construct), [stone_golem]).
