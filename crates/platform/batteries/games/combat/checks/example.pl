% Fire against an ice golem. Each goal is followed by what holds of its answer.

attribute(mage, damage_type, fire).
attribute(mage, speed, 7).
attribute(golem, element, ice).
attribute(golem, armor, 3).
relation(fire, strong_against, ice).

example(resistance(golem, fire, X),
        X == 2.0).

example(effective_damage(mage, golem, 10, X),
        X == 17).

example(turn_order([golem, mage], X),
        X == [mage, golem]).
