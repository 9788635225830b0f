%% Battery: taxonomy v1.0.0
%% Title: Taxonomies
%% Requires: (nothing)
%% Tags: classes, inheritance, ontology
%% Description: Class hierarchies with inherited properties. Several parents and cycles are allowed.

:- use_module(library(assoc)).

battery_module(taxonomy, '1.0.0', auto).

battery_export(taxonomy, 'isa/2',
    'isa(Thing, Class) — one or more is_a links lead from Thing to Class; once for each pair, nearest first.').
battery_export(taxonomy, 'inherits_property/3',
    'inherits_property(Thing, Property, Value) — the newest value of the attribute on Thing or, if it has none, on \
its nearest class that has one.').
battery_export(taxonomy, 'most_specific_class/2',
    'most_specific_class(Thing, Class) — a direct class of Thing that is not above another of its direct classes.').
battery_export(taxonomy, 'common_ancestor/3',
    'common_ancestor(A, B, Ancestor) — a class of both, the nearest to A first.').
battery_export(taxonomy, 'siblings/2',
    'siblings(A, B) — two different things share a direct class; once for each pair.').
battery_export(taxonomy, 'subclasses/2',
    'subclasses(Class, Subclasses) — everything below Class, at any depth, sorted.').
battery_export(taxonomy, 'class_members/2',
    'class_members(Class, Members) — the things below Class that have nothing below themselves, sorted.').
battery_export(taxonomy, 'depth_in_hierarchy/2',
    'depth_in_hierarchy(Class, Depth) — the fewest links from Class to a root, which has depth 0. Fails if they only \
lead round a cycle.').
battery_export(taxonomy, 'compatible_types/2',
    'compatible_types(A, B) — they are the same, one is below the other, or they have a common ancestor.').
battery_export(taxonomy, 'root_class/1',
    'root_class(Class) — Class is an entity or has something below it, and has nothing above it.').

battery_input(taxonomy, thing, relation(is_a), ref(thing), key,
    'A class of an individual, or a superclass of a class.').

isa(Thing, Class) :-
    (   var(Thing), nonvar(Class)
    ->  taxonomy_related(down, Class, Below), member(Thing, Below)
    ;   taxonomy_thing(Thing), taxonomy_related(up, Thing, Above), member(Class, Above)
    ).

inherits_property(Thing, Property, Value) :-
    taxonomy_thing(Thing),
    taxonomy_related(up, Thing, Above),
    (   var(Property)
    ->  setof(P, C^V^( member(C, [Thing|Above]), attribute(C, P, V) ), Properties), member(Property, Properties)
    ;   true
    ),
    once(( member(Holder, [Thing|Above]), core_newest(Holder, Property, Nearest) )),
    Value = Nearest.

most_specific_class(Thing, Class) :-
    setof(Parent, relation(Thing, is_a, Parent), Parents),
    member(Class, Parents),
    \+ ( member(Other, Parents), Other \== Class, isa(Other, Class), \+ isa(Class, Other) ).

common_ancestor(A, B, Ancestor) :-
    taxonomy_thing(A),
    taxonomy_thing(B),
    taxonomy_levels(up, B, _, AboveB),
    isa(A, Ancestor),
    get_assoc(Ancestor, AboveB, _).

siblings(A, B) :-
    (   var(A), nonvar(B)
    ->  siblings(B, A)
    ;   setof(A-B, Parent^( relation(A, is_a, Parent), relation(B, is_a, Parent), A \== B ), Pairs),
        member(A-B, Pairs)
    ).

subclasses(Class, Subclasses) :-
    taxonomy_thing(Class),
    taxonomy_related(down, Class, Below),
    core_subtract(Below, [Class], Others),
    sort(Others, Subclasses).

class_members(Class, Members) :-
    subclasses(Class, Below),
    findall(Thing, ( member(Thing, Below), \+ relation(_, is_a, Thing) ), Members).

depth_in_hierarchy(Class, Depth) :-
    taxonomy_thing(Class),
    taxonomy_levels(up, Class, Levels, _),
    once(( nth0(Least, [[Class]|Levels], Level), member(Root, Level), \+ relation(Root, is_a, _) )),
    Depth = Least.

compatible_types(A, B) :-
    taxonomy_thing(A),
    taxonomy_thing(B),
    once(( A == B ; isa(A, B) ; isa(B, A) ; common_ancestor(A, B, _) )).

root_class(Class) :-
    setof(Class, Below^( relation(Below, is_a, Class) ; entity(Class) ), Classes),
    member(Class, Classes),
    \+ relation(Class, is_a, _).

taxonomy_thing(Thing) :-
    (   var(Thing)
    ->  setof(T, Other^( relation(T, is_a, Other) ; relation(Other, is_a, T) ), Things), member(Thing, Things)
    ;   true
    ).

taxonomy_link(up, Thing, Class) :- relation(Thing, is_a, Class).
taxonomy_link(down, Class, Thing) :- relation(Thing, is_a, Class).

taxonomy_related(Way, Thing, Related) :-
    taxonomy_levels(Way, Thing, Levels, _),
    findall(Other, ( member(Level, Levels), member(Other, Level) ), Related).

% Levels lists what is first reached by one link, by two, and so on. Seen has it all as keys.
taxonomy_levels(Way, Thing, Levels, Seen) :- empty_assoc(None), taxonomy_climb([Thing], Way, Levels, None, Seen).

taxonomy_climb(Level, Way, Levels, Seen0, Seen) :-
    findall(Other, ( member(Thing, Level), taxonomy_link(Way, Thing, Other) ), Linked),
    taxonomy_unseen(Linked, Next, Seen0, Seen1),
    ( Next == [] -> Levels = [], Seen = Seen1 ; Levels = [Next|Rest], taxonomy_climb(Next, Way, Rest, Seen1, Seen) ).

taxonomy_unseen([], [], Seen, Seen).
taxonomy_unseen([Thing|Things], New, Seen0, Seen) :-
    (   get_assoc(Thing, Seen0, _)
    ->  New = Rest, Seen1 = Seen0
    ;   New = [Thing|Rest], put_assoc(Thing, Seen0, true, Seen1)
    ),
    taxonomy_unseen(Things, Rest, Seen1, Seen).
