% Comparing, generalising and rewriting whole terms.

% \=@=(@A, @B): the terms are not variants.
A \=@= B :- \+ A =@= B.

% variant(@A, @B): as =@=/2.
variant(A, B) :- A =@= B.

% ?=(@A, @B): the terms are identical or cannot unify.
?=(A, B) :- \+ unifiable(A, B, [_|_]).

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
    var_number(Term, Name),
    (   Start == any -> true ; integer(Name), Name >= Start ),
    (   get_assoc(Name, Names0, New) -> Names = Names0 ; put_assoc(Name, Names0, New, Names) ).

% term_hash(@Term, -Hash): a 24-bit hash of a ground term. Hash stays unbound for any other.
term_hash(Term, Hash) :- ( ground(Term) -> '$variant_hash'(Term, Wide), Hash is Wide /\ 0xffffff ; true ).

% variant_hash(@Term, -Hash): an atom that is the same for terms that are variants.
variant_hash(Term, Hash) :- '$variant_hash'(Term, Number), format(atom(Hash), '~16r', [Number]).

% blob(@Term, ?Type): Type is text for an atom and reserved_symbol for [].
blob(Term, Type) :- ( Term == [] -> Type = reserved_symbol ; atom(Term), Type = text ).

% is_most_general_term(@Term): Term is an atom, or its arguments or items are distinct variables.
is_most_general_term(Term) :-
    (   is_list(Term) -> Parts = Term
    ;   atom(Term) -> Parts = []
    ;   compound(Term), Term \= [_|_], compound_name_arguments(Term, _, Parts)
    ),
    term_variables(Parts, Variables),
    Variables == Parts,
    term_attvars(Parts, []).

% copy_term(+Variables, +Term, -NewVariables, -Copy): copies Term, renaming only Variables.
copy_term(Variables, Term, NewVariables, Copy) :-
    '$other_variables'(Term, Variables, Kept),
    copy_term_nat(Kept-Variables-Term, Kept-NewVariables-Copy).

% term_factorized(+Term, -Skeleton, -Equations): Skeleton has a variable, defined in Equations, for each
% compound that occurs twice.
term_factorized(Term, Skeleton, Equations) :-
    must_be(acyclic, Term),
    count_compounds([Term], t, Counts),
    factored_each([Term], Counts, [Skeleton]),
    assoc_to_list(Counts, Pairs),
    factor_equations(Pairs, Counts, Equations).

% Maps each compound to once, or to shared(Variable).
count_compounds([], Counts, Counts).
count_compounds([Term|Terms], Counts0, Counts) :-
    (   \+ compound(Term) -> Counts2 = Counts0
    ;   get_assoc(Term, Counts0, _) -> put_assoc(Term, Counts0, shared(_), Counts2)
    ;   put_assoc(Term, Counts0, once, Counts1),
        compound_name_arguments(Term, _, Arguments),
        count_compounds(Arguments, Counts1, Counts2)
    ),
    count_compounds(Terms, Counts2, Counts).

factored_each([], _, []).
factored_each([Term|Terms], Counts, [New|News]) :-
    (   \+ compound(Term) -> New = Term
    ;   get_assoc(Term, Counts, shared(Variable)) -> New = Variable
    ;   factored_within(Term, Counts, New)
    ),
    factored_each(Terms, Counts, News).

factored_within(Term, Counts, New) :-
    compound_name_arguments(Term, Name, Xs),
    factored_each(Xs, Counts, Ys),
    compound_name_arguments(New, Name, Ys).

factor_equations([], _, []).
factor_equations([Term-Count|Pairs], Counts, Equations) :-
    (   Count = shared(Variable) -> factored_within(Term, Counts, New), Equations = [Variable = New|More]
    ;   Equations = More
    ),
    factor_equations(Pairs, Counts, More).
