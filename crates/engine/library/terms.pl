% Comparing, generalising and rewriting whole terms.

% \=@=(@A, @B): the terms are not variants.
A \=@= B :- \+ A =@= B.

% variant(@A, @B): as =@=/2.
variant(A, B) :- A =@= B.

% ?=(@A, @B): the terms are identical or cannot unify.
?=(A, B) :- \+ unifiable(A, B, [_|_]).

% subsumes_term(@General, @Specific): Specific is an instance of General. Binds nothing.
subsumes_term(General, Specific) :-
    \+ \+ ( copy_term_nat(General-Specific, Pattern-Instance),
            term_variables(Instance, Before),
            Pattern = Instance,
            term_variables(Before, After),
            Before == After
          ).

% subsumes_chk(@General, @Specific): as subsumes_term/2.
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).

% subsumes(?General, @Specific): as subsumes_term/2, and then unifies them.
subsumes(General, Specific) :- subsumes_term(General, Specific), General = Specific.

% term_subsumer(+A, +B, -General): the most specific term of which both are instances.
term_subsumer(A, B, General) :- must_be(acyclic, A), generalised(A, B, Result, t, _), General = Result.

% The last two arguments map each pair of differing subterms to its variable.
generalised(A, B, General, Seen0, Seen) :-
    (   A == B -> General = A, Seen = Seen0
    ;   compound(A), compound(B), same_functor(A, B)
    ->  compound_name_arguments(A, Name, As),
        compound_name_arguments(B, _, Bs),
        generalised_each(As, Bs, Gs, Seen0, Seen),
        compound_name_arguments(General, Name, Gs)
    ;   get_assoc(A-B, Seen0, General) -> Seen = Seen0
    ;   put_assoc(A-B, Seen0, General, Seen)
    ).

generalised_each([], [], [], Seen, Seen).
generalised_each([A|As], [B|Bs], [G|Gs], Seen0, Seen) :-
    generalised(A, B, G, Seen0, Seen1),
    generalised_each(As, Bs, Gs, Seen1, Seen).

% nonground(@Term, -Variable): Variable is the first variable in Term.
nonground(Term, Variable) :- term_variables(Term, [First|_]), Variable = First.

% term_variables(@Term, -Variables, ?Tail): Term's variables, in order of first occurrence.
term_variables(Term, Variables, Tail) :- term_variables(Term, Found), append(Found, Tail, Variables).

% term_singletons(@Term, -Variables): the variables that occur once in Term.
term_singletons(Term, Singletons) :-
    must_be(acyclic, Term),
    term_variables(Term, Variables),
    copy_term_nat(Variables-Term, Marks-Copy),
    findall(Marks, ( occurrences(Copy, All, []), mark_each(All) ), [Marked]),
    marked_once(Marked, Variables, Singletons).

occurrences(Term, List, Tail) :-
    (   var(Term) -> List = [Term|Tail]
    ;   compound(Term) -> compound_name_arguments(Term, _, Arguments), occurrences_in(Arguments, List, Tail)
    ;   List = Tail
    ).

occurrences_in([], Tail, Tail).
occurrences_in([Term|Terms], List, Tail) :-
    occurrences(Term, List, Middle), occurrences_in(Terms, Middle, Tail).

mark_each([]).
mark_each([Mark|Marks]) :- ( var(Mark) -> Mark = seen(_) ; Mark = seen(again) ), mark_each(Marks).

marked_once([], [], []).
marked_once([seen(Again)|Marks], [Variable|Variables], Singletons) :-
    (   var(Again) -> Singletons = [Variable|More] ; Singletons = More ),
    marked_once(Marks, Variables, More).

% functor(?Term, ?Name, ?Arity, ?Type): as functor/3, where Type is atom, atomic, callable or compound.
functor(Term, Name, Arity, Type) :-
    (   compound(Term)
    ->  compound_name_arity(Term, Name, Arity), ( Type == callable -> true ; Type = compound )
    ;   nonvar(Term)
    ->  Name = Term, Arity = 0,
        (   ( atom(Term) ; Term == [] ) -> memberchk(Type, [atom, atomic, callable]) ; Type = atomic )
    ;   Type == compound -> compound_name_arity(Term, Name, Arity)
    ;   var(Type), Arity == 0, atom(Name) -> instantiation_error(Type)
    ;   functor(Term, Name, Arity), functor(Term, _, _, Type)
    ).

% same_functor(?A, ?B): the terms have the same name and arity.
same_functor(A, B) :- same_functor(A, B, _, _).

% same_functor(?A, ?B, ?Arity): the terms have the same name and arity.
same_functor(A, B, Arity) :- same_functor(A, B, _, Arity).

% same_functor(?A, ?B, ?Name, ?Arity): the terms have the same name and arity.
same_functor(A, B, Name, Arity) :-
    (   nonvar(A) -> functor(A, Name, Arity, Type), functor(B, Name, Arity, Type)
    ;   nonvar(B) -> same_functor(B, A, Name, Arity)
    ;   functor(A, Name, Arity), functor(B, Name, Arity)
    ).

% mapargs(:Goal, ?Term, ?Mapped): Goal relates the arguments of the terms.
mapargs(Goal, Term, Mapped) :-
    same_functor(Term, Mapped),
    (   compound(Term)
    ->  compound_name_arguments(Term, _, Xs), compound_name_arguments(Mapped, _, Ys), map(Xs, Ys, Goal)
    ;   true
    ).

% mapsubterms(:Goal, +Term, -Mapped): replaces the outermost subterms for which Goal holds. Variables are left
% alone.
mapsubterms(Goal, Term, Mapped) :- rewritten(map(Goal), Term, Mapped, _, _).

% mapsubterms_var(:Goal, +Term, -Mapped): as mapsubterms/3, with variables too.
mapsubterms_var(Goal, Term, Mapped) :- rewritten(map_variables(Goal), Term, Mapped, _, _).

% foldsubterms(:Goal, +Term, +Start, -End): threads a value through the outermost subterms for which Goal
% holds.
foldsubterms(Goal, Term, Start, End) :- rewritten(fold(Goal), Term, _, Start, End).

% foldsubterms(:Goal, +Term, -Mapped, +Start, -End): threads a value through the outermost subterms for which
% Goal holds.
foldsubterms(Goal, Term, Mapped, Start, End) :- rewritten(both(Goal), Term, Mapped, Start, End).

rewritten(Rule, Term, Mapped, State0, State) :-
    must_be(acyclic, Term),
    rewrite_each([Term], Rule, [Mapped], State0, State).

rewrite_each([], _, [], State, State).
rewrite_each([Term|Terms], Rule, [New|News], State0, State) :-
    (   rewrite(Rule, Term, New, State0, State1) -> true
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Xs),
        rewrite_each(Xs, Rule, Ys, State0, State1),
        compound_name_arguments(New, Name, Ys)
    ;   New = Term, State1 = State0
    ),
    rewrite_each(Terms, Rule, News, State1, State).

rewrite(map(Goal), Term, New, State, State) :- nonvar(Term), call(Goal, Term, New).
rewrite(map_variables(Goal), Term, New, State, State) :- call(Goal, Term, New).
rewrite(fold(Goal), Term, Term, State0, State) :- nonvar(Term), call(Goal, Term, State0, State).
rewrite(both(Goal), Term, New, State0, State) :- nonvar(Term), call(Goal, Term, New, State0, State).
rewrite(numbered(Start), Term, New, Names0, Names) :-
    var_number(Term, Number),
    integer(Number),
    Number >= Start,
    (   get_assoc(Number, Names0, New) -> Names = Names0 ; put_assoc(Number, Names0, New, Names) ).

% numbervars(?Term, +Start, -End): binds Term's variables to '$VAR'(N), counting from Start.
numbervars(Term, Start, End) :-
    must_be(integer, Start),
    term_variables(Term, Variables),
    number_each(Variables, Start, End).

number_each([], End, End).
number_each(['$VAR'(Number)|Variables], Number, End) :- Next is Number+1, number_each(Variables, Next, End).

% numbervars(?Term): binds Term's variables to '$VAR'(N), counting from Start.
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

% term_hash(@Term, -Hash): a 24-bit hash of a ground term. Hash stays unbound for any other.
term_hash(Term, Hash) :- ( ground(Term) -> '$variant_hash'(Term, Wide), Hash is Wide /\ 0xffffff ; true ).

% variant_hash(@Term, -Hash): an atom that is the same for terms that are variants.
variant_hash(Term, Hash) :- '$variant_hash'(Term, Number), format(atom(Hash), '~16r', [Number]).
