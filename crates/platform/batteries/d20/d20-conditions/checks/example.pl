% A stunned ogre and a tired ranger. Each goal is followed by what holds of its answer.

attribute(ogre, condition, stunned).
attribute(ranger, exhaustion, 2).

example(findall(X, d20_condition_active(ogre, X), All),
        All == [incapacitated, stunned]).

example(condition_blocks_action(ogre), true).

example(condition_grants_advantage_on_attack(ranger, ogre), true).

example(findall(X-Y, active_exhaustion_effect(ranger, X, Y), All),
        All == [ability_checks-disadvantage, speed-halved]).
