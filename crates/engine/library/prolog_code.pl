% Goals as data.

% comma_list(?Conjunction, ?Goals): the goals of a conjunction.
comma_list(Conjunction, Goals) :- operator_list(',', Conjunction, Goals).

% semicolon_list(?Disjunction, ?Goals): the goals of a disjunction.
semicolon_list(Disjunction, Goals) :- operator_list(;, Disjunction, Goals).

operator_list(Operator, Term, List) :-
    (   nonvar(Term) -> operands(Term, Operator, List, [])
    ;   must_be_list(List), List = [First|Rest], joined(Rest, First, Operator, Term)
    ).

operands(Term, Operator, List, Tail) :-
    (   compound(Term), compound_name_arguments(Term, Operator, [A, B])
    ->  operands(A, Operator, List, Middle), operands(B, Operator, Middle, Tail)
    ;   List = [Term|Tail]
    ).

joined([], Last, _, Last).
joined([Next|Rest], First, Operator, Term) :-
    Term =.. [Operator, First, More], joined(Rest, Next, Operator, More).

% mkconj(?A, ?B, -Conjunction): joins goals, leaving out true.
mkconj(A, B, Conjunction) :-
    (   A == true -> Conjunction = B ; B == true -> Conjunction = A ; Conjunction = (A, B) ).

% mkdisj(?A, ?B, -Disjunction): joins goals, leaving out false.
mkdisj(A, B, Disjunction) :-
    (   ( A == false ; A == fail ) -> Disjunction = B
    ;   ( B == false ; B == fail ) -> Disjunction = A
    ;   Disjunction = (A ; B)
    ).

% pi_head(?Indicator, ?Head): Head is a call to the predicate Name/Arity.
pi_head(Indicator, Head) :-
    (   ( nonvar(Indicator) -> Indicator = _:_ ; nonvar(Head), Head = _:_ )
    ->  Indicator = Module:Local, Head = Module:Plain, pi_head(Local, Plain)
    ;   nonvar(Indicator), Indicator = Name//Written
    ->  Arity is Written+2, functor(Head, Name, Arity)
    ;   Indicator = Name/Arity, functor(Head, Name, Arity)
    ).

% head_name_arity(?Head, ?Name, ?Arity): Head is a call to the predicate Name/Arity.
head_name_arity(Head, Name, Arity) :- functor(Head, Name, Arity).

% most_general_goal(+Goal, -General): Goal with fresh variables for its arguments.
most_general_goal(Goal, General) :-
    must_be(callable, Goal),
    (   Goal = Module:Plain -> General = Module:Inner, most_general_goal(Plain, Inner)
    ;   same_functor(Goal, General)
    ).

% extend_goal(+Goal, +Arguments, -Extended): Goal with arguments added.
extend_goal(Goal, Arguments, Extended) :-
    (   var(Goal) -> Extended =.. [call, Goal|Arguments]
    ;   Goal = Module:Plain -> Extended = Module:Inner, extend_goal(Plain, Arguments, Inner)
    ;   must_be(callable, Goal), Goal =.. [Name|Own], append(Own, Arguments, All), Extended =.. [Name|All]
    ).

% strip_module(+Qualified, -Module, -Plain): takes the Module: off a term; the default is user.
strip_module(Qualified, Module, Plain) :- unqualified(Qualified, user, Module, Plain).

unqualified(Term, Outer, Module, Plain) :-
    (   nonvar(Term), Term = Named:Inner, atom(Named) -> unqualified(Inner, Named, Module, Plain)
    ;   Module = Outer, Plain = Term
    ).

% apply(:Goal, +Arguments): calls Goal with a list of arguments added.
apply(Goal, Arguments) :-
    must_be(callable, Goal),
    must_be_list(Arguments),
    extend_goal(Goal, Arguments, Extended),
    call(Extended).
