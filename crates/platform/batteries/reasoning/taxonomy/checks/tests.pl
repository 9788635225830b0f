% Taxonomies: tests of every export.

relation(rex, is_a, dog).
relation(rex, is_a, animal).
relation(dog, is_a, mammal).
relation(dog, is_a, pet).
relation(cat, is_a, mammal).
relation(cat, is_a, pet).
relation(mammal, is_a, animal).
relation(pet, is_a, animal).
relation(tom, is_a, cat).
relation(yin, is_a, yang).
relation(yang, is_a, yin).
entity(rock).
entity(rex).
attribute(animal, legs, 0).
attribute(cat, legs, 3).
attribute(cat, legs, 4).
attribute(mammal, blood, warm).

test('a diamond gives each class once') :-
    all(C, isa(tom, C), [cat, mammal, pet, animal]),
    all(T, isa(T, pet), [dog, cat, rex, tom]),
    \+ isa(dog, dog).

test('a cycle ends') :-
    all(C, isa(yin, C), [yang, yin]),
    \+ depth_in_hierarchy(yin, _),
    subclasses(yin, [yang]).

test('the nearest and newest value hides the others') :-
    all(P-V, inherits_property(tom, P, V), [blood-warm, legs-4]),
    \+ inherits_property(tom, legs, 0),
    \+ inherits_property(tom, wings, _).

test('a redundant link is not the most specific') :-
    all(C, most_specific_class(rex, C), [dog]),
    all(C, most_specific_class(dog, C), [mammal, pet]).

test('common ancestors come nearest first') :-
    all(A, common_ancestor(tom, dog, A), [mammal, pet, animal]),
    \+ common_ancestor(tom, rock, _).

test('two shared parents make one sibling') :-
    all(S, siblings(dog, S), [cat]),
    all(S, siblings(S, dog), [cat]).

test('subclasses reach any depth') :-
    subclasses(pet, [cat, dog, rex, tom]),
    subclasses(rex, []).

test('members are the leaves') :-
    class_members(animal, [rex, tom]),
    class_members(rock, []).

test('depth takes the shortest way') :-
    depth_in_hierarchy(animal, 0),
    depth_in_hierarchy(tom, 3),
    all(D, depth_in_hierarchy(rex, D), [1]).

test('compatible types are related') :-
    compatible_types(rock, rock),
    compatible_types(animal, tom),
    compatible_types(dog, cat),
    \+ compatible_types(dog, yin).

test('roots have no parent') :-
    all(C, root_class(C), [animal, rock]),
    \+ root_class(typo).
