% Variables as '$VAR'(N), and back.

% numbervars(?Term, +Start, -End): binds Term's variables to '$VAR'(N), counting from Start.
numbervars(Term, Start, End) :-
    must_be(integer, Start),
    term_variables(Term, Variables),
    number_each(Variables, '$VAR', Start, End).

% numbervars(?Term, +Start, -End, +Options): as numbervars/3, with the options singletons(true) and
% functor_name(Name).
numbervars(Term, Start, End, Options) :-
    must_be(integer, Start),
    option(functor_name(Name), Options, '$VAR'),
    (   option(singletons(true), Options) -> term_singletons(Term, Singletons) ; Singletons = [] ),
    Blank =.. [Name, '_'],
    map(Singletons, =(Blank)),
    term_variables(Term, Variables),
    number_each(Variables, Name, Start, End).

number_each([], _, End, End).
number_each([Variable|Variables], Name, Number, End) :-
    Variable =.. [Name, Number],
    Next is Number+1,
    number_each(Variables, Name, Next, End).

% numbervars(?Term): as numbervars/3, from 0.
numbervars(Term) :- numbervars(Term, 0, _).

% var_number(@Term, -Number): Term is '$VAR'(Number).
var_number(Term, Number) :- nonvar(Term), Term = '$VAR'(Number).

% varnumbers(+Term, -Copy): Copy has a variable for each '$VAR'(N), from Start or 0.
varnumbers(Term, Copy) :- varnumbers(Term, 0, Copy).

% varnumbers(+Term, +Start, -Copy): Copy has a variable for each '$VAR'(N), from Start or 0.
varnumbers(Term, Start, Copy) :- rewritten(numbered(Start), Term, Copy, t, _).

% max_var_number(+Term, +Start, -Max): the greatest N of any '$VAR'(N) in Term, or Start.
max_var_number(Term, Start, Max) :-
    findall(Number, ( sub_term(Part, Term), var_number(Part, Number), integer(Number) ), Numbers),
    max_onto(Numbers, Start, Max).

% varnumbers_names(+Term, -Copy, -Names): Copy has a variable for each '$VAR'(Name), and Names lists Name =
% Variable.
varnumbers_names(Term, Copy, Names) :-
    rewritten(numbered(any), Term, Copy, t, Found),
    assoc_to_list(Found, Pairs),
    equations(Pairs, Names).

equations([], []).
equations([Name-Value|Pairs], [Name = Value|Equations]) :- equations(Pairs, Equations).
