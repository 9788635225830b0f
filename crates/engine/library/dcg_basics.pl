% Grammar rules for text as lists of codes.

% string(-Codes)//: as few codes as will do.
string([]) --> [].
string([Code|Codes]) --> [Code], string(Codes).

% string_without(+Stops, -Codes)//: all codes up to one of Stops.
string_without(Stops, Codes) -->
    { string(Stops) -> string_codes(Stops, StopCodes) ; StopCodes = Stops },
    codes_without(StopCodes, Codes).

codes_without(Stops, [Code|Codes]) --> [Code], { \+ memberchk(Code, Stops) }, !, codes_without(Stops, Codes).
codes_without(_, []) --> [].

% remainder(-Codes)//: all that is left.
remainder(Rest, Rest, []).

% eos//: the end of the input.
eos([], []).

% eol//: the end of a line or of the input.
eol --> ( "\n" -> [] ; "\r\n" -> [] ; eos ).

% blank//: one character of white space.
blank --> [Code], { nonvar(Code), code_type(Code, space) }.

% blanks//: any white space.
blanks --> ( blank -> blanks ; [] ).

% blanks_to_nl//: white space to the end of the line.
blanks_to_nl --> ( "\n" -> [] ; blank -> blanks_to_nl ; eos ).

% white//: a space or a tab.
white --> [Code], { nonvar(Code), code_type(Code, white) }.

% whites//: any spaces and tabs.
whites --> ( white -> whites ; [] ).

% nonblank(-Code)//: one visible character.
nonblank(Code) --> [Code], { code_type(Code, graph) }.

% nonblanks(-Codes)//: any visible characters.
nonblanks([Code|Codes]) --> nonblank(Code), !, nonblanks(Codes).
nonblanks([]) --> [].

% alpha_to_lower(?Lower)//: a letter, in lower case.
alpha_to_lower(Lower) -->
    [Code],
    {   var(Code) -> Code = Lower
    ;   code_type(Code, alpha), ( code_type(Code, upper(Small)) -> Lower = Small ; Lower = Code )
    }.

% digit(?Code)//: one decimal digit.
digit(Code) --> [Code], { integer(Code) -> Code >= 0'0, Code =< 0'9 ; code_type(Code, digit) }.

% digits(?Codes)//: any decimal digits.
digits([Code|Codes]) --> digit(Code), !, digits(Codes).
digits([]) --> [].

% integer(?Integer)//: reads or writes an integer.
integer(Integer) --> { nonvar(Integer) }, !, { must_be(integer, Integer) }, atom(Integer).
integer(Integer) --> signed_digits(Codes, []), { number_codes(Integer, Codes) }.

signed_digits(Codes, Tail) -->
    ( "-" -> { Codes = [0'-|Unsigned] } ; "+" -> { Codes = Unsigned } ; { Codes = Unsigned } ),
    some_digits(Unsigned, Tail).

some_digits([First|Codes], Tail) --> digit(First), digits(More), { append(More, Tail, Codes) }.

% float(?Float)//: reads or writes a float.
float(Float) --> { nonvar(Float) }, !, { must_be(float, Float) }, atom(Float).
float(Float) --> number(Float), { float(Float) }.

% number(?Number)//: reads or writes a number.
number(Number) --> { nonvar(Number) }, !, atom(Number).
number(Number) -->
    signed_digits(Codes, Fraction),
    ( ".", some_digits(Decimals, Exponent) -> { Fraction = [0'.|Decimals] } ; { Fraction = Exponent } ),
    ( ( "e" ; "E" ), signed_digits(Power, []) -> { Exponent = [0'e|Power] } ; { Exponent = [] } ),
    { number_codes(Number, Codes) }.

% xdigit(-Weight)//: one hexadecimal digit.
xdigit(Weight) --> [Code], { code_type(Code, xdigit(Weight)) }.

% xdigits(-Weights)//: any hexadecimal digits.
xdigits([Weight|Weights]) --> xdigit(Weight), !, xdigits(Weights).
xdigits([]) --> [].

% xinteger(?Integer)//: reads or writes a hexadecimal integer.
xinteger(Integer) --> { integer(Integer) }, !, { format(atom(Text), '~16r', [Integer]) }, atom(Text).
xinteger(Integer) --> xdigit(First), xdigits(Weights), { hexadecimal(Weights, First, Integer) }.

hexadecimal([], Value, Value).
hexadecimal([Weight|Weights], Value0, Value) :-
    Value1 is Value0*16+Weight, hexadecimal(Weights, Value1, Value).

% prolog_var_name(-Name)//: the name of a Prolog variable.
prolog_var_name(Name) -->
    [First],
    { First =:= 0'_ -> true ; code_type(First, upper) },
    name_codes(Codes),
    { atom_codes(Name, [First|Codes]) }.

name_codes([Code|Codes]) --> csym(Code), !, name_codes(Codes).
name_codes([]) --> [].

% csym(?Code)//: a letter, digit or underscore.
csym(Code) --> [Code], { nonvar(Code), code_type(Code, csym) }.

% atom(+Atomic)//: writes an atomic term.
atom(Atomic, List, Tail) :- nonvar(Atomic), format(codes(Codes), '~w', [Atomic]), append(Codes, Tail, List).
