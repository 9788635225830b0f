% Checking types, and throwing the standard's errors.

% must_be(+Type, @Term): throws the fitting error unless Term is of Type.
must_be(Type, Term) :- ( has_type(Type, Term) -> true ; mistyped(Type, Term) ).

must_be_list(Term) :- ( is_list(Term) -> true ; mistyped(list, Term) ).

% is_of_type(+Type, @Term): Term is of Type.
is_of_type(Type, Term) :- nonvar(Type), type_test(Type, Term), !.

has_type(Type, Term) :- ( var(Type) -> instantiation_error(Type) ; type_test(Type, Term) ).

type_test(any, _).
type_test(acyclic, X) :- acyclic_term(X).
type_test(atom, X) :- atom(X).
type_test(atomic, X) :- atomic(X).
type_test(between(Low, High), X) :-
    (   integer(Low) -> integer(X), between(Low, High, X) ; number(X), X >= Low, X =< High ).
type_test(boolean, X) :- ( X == true -> true ; X == false ).
type_test(callable, X) :- callable(X).
type_test(char, X) :- atom(X), atom_length(X, 1).
type_test(chars, X) :- type_test(list(char), X).
type_test(code, X) :- integer(X), X >= 0, X =< 0x10ffff.
type_test(codes, X) :- type_test(list(code), X).
type_test(compound, X) :- compound(X).
type_test(constant, X) :- atomic(X).
type_test(cyclic, X) :- cyclic_term(X).
type_test(float, X) :- float(X).
type_test(ground, X) :- ground(X).
type_test(integer, X) :- integer(X).
type_test(list, X) :- is_list(X).
type_test(list(Type), X) :- is_list(X), \+ ( member(Item, X), \+ has_type(Type, Item) ).
type_test(list_or_partial_list, X) :- '$skip_list'(_, X, Tail), ( var(Tail) -> true ; Tail == [] ).
type_test(negative_integer, X) :- integer(X), X < 0.
type_test(nonneg, X) :- integer(X), X >= 0.
type_test(nonvar, X) :- nonvar(X).
type_test(number, X) :- number(X).
type_test(oneof(Choices), X) :- ground(X), memberchk(X, Choices).
type_test(pair, X) :- nonvar(X), X = _-_.
type_test(positive_integer, X) :- integer(X), X > 0.
type_test(proper_list, X) :- is_list(X).
type_test(rational, X) :- rational(X).
type_test(string, X) :- string(X).
type_test(symbol, X) :- atom(X).
type_test(text, X) :- ( ( atom(X) ; string(X) ; type_test(chars, X) ; type_test(codes, X) ) -> true ).
type_test(var, X) :- var(X).

mistyped(Type, Term) :-
    (   \+ is_type(Type) -> existence_error(type, Type)
    ;   Type == var -> uninstantiation_error(Term)
    ;   ( var(Term) ; Type == ground ) -> instantiation_error(Term)
    ;   list_type(Type, ItemType)
    ->  '$skip_list'(_, Term, Tail),
        (   var(Tail) -> instantiation_error(Term)
        ;   Tail == [] -> forall(member(Item, Term), must_be(ItemType, Item))
        ;   Type == list_or_partial_list -> type_error(list, Term)
        ;   type_error(Type, Term)
        )
    ;   Type == acyclic -> domain_error(acyclic_term, Term)
    ;   Type == cyclic -> domain_error(cyclic_term, Term)
    ;   type_error(Type, Term)
    ).

% A type is known if one of a few samples has it.
is_type(Type) :-
    (   ( Type = between(_, _) ; Type = oneof(_) ; Type = cyclic ) -> true
    ;   member(Sample, [_, a, true, 1, -1, 1.0, [], "", a-a]), type_test(Type, Sample) -> true
    ).

list_type(list, any).
list_type(proper_list, any).
list_type(list_or_partial_list, any).
list_type(list(Type), Type).
list_type(chars, char).
list_type(codes, code).

% instantiation_error(@Term): throws the ISO error of this name.
instantiation_error(_) :- throw(error(instantiation_error, _)).

% uninstantiation_error(@Culprit): throws the ISO error of this name.
uninstantiation_error(Culprit) :- throw(error(uninstantiation_error(Culprit), _)).

% type_error(+Type, @Culprit): throws the ISO error of this name.
type_error(Type, Culprit) :- throw(error(type_error(Type, Culprit), _)).

% domain_error(+Domain, @Culprit): throws the ISO error of this name.
domain_error(Domain, Culprit) :- throw(error(domain_error(Domain, Culprit), _)).

% existence_error(+Kind, @Culprit): throws the ISO error of this name.
existence_error(Kind, Culprit) :- throw(error(existence_error(Kind, Culprit), _)).

% existence_error(+Kind, @Culprit, +Place): throws the ISO error of this name.
existence_error(Kind, Culprit, Place) :- throw(error(existence_error(Kind, Culprit, Place), _)).

% permission_error(+Action, +Kind, @Culprit): throws the ISO error of this name.
permission_error(Action, Kind, Culprit) :- throw(error(permission_error(Action, Kind, Culprit), _)).

% representation_error(+Limit): throws the ISO error of this name.
representation_error(Limit) :- throw(error(representation_error(Limit), _)).

% resource_error(+Resource): throws the ISO error of this name.
resource_error(Resource) :- throw(error(resource_error(Resource), _)).

% syntax_error(+Culprit): throws the ISO error of this name.
syntax_error(Culprit) :- throw(error(syntax_error(Culprit), _)).
