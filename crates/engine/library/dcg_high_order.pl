% Grammar rules that take grammar rules.

% sequence(:Element, ?List)//: any number of elements.
sequence(Element, List) --> elements(List, Element).

elements([X|Xs], Element) --> call(Element, X), elements(Xs, Element).
elements([], _) --> [].

% sequence(:Element, :Separator, ?List)//: elements with separators between them.
sequence(Element, Separator, List) -->
    (   { List = [X|Xs] }, call(Element, X) *-> separated(Xs, Element, Separator) ; { List = [] } ).

separated(List, Element, Separator) -->
    (   { List = [X|Xs] }, body(Separator) -> call(Element, X), separated(Xs, Element, Separator)
    ;   { List = [] }
    ).

% sequence(:Start, :Element, :Separator, :End, ?List)//: elements with separators between them.
sequence(Start, Element, Separator, End, List) -->
    body(Start),
    sequence(Element, Separator, List),
    body(End),
    !.

% optional(:Match, :Default)//: Match if it can, and otherwise Default.
optional(Match, Default) --> ( body(Match) -> [] ; body(Default) ).

% foreach(:Generator, :Element)//: Element for each solution of Generator.
foreach(Generator, Element) --> foreach(Generator, Element, []).

% foreach(:Generator, :Element, :Separator)//: Element for each solution of Generator.
foreach(Generator, Element, Separator) -->
    { instances(Generator, Element, Elements) },
    (   { Elements = [First|Rest] } -> body(First), each_after(Rest, Separator) ; [] ).

each_after([], _) --> [].
each_after([Element|Elements], Separator) --> body(Separator), body(Element), each_after(Elements, Separator).

body(Body, List, Rest) :- phrase(Body, List, Rest).
