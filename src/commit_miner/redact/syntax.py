"""How programs and configuration files give a value to a name, as verbose patterns."""

_BREAK = r"(?: \r?\n [-+]? [ \t]{0,80}+ )"  # With the sign that starts a diff's next line.
_GAP = rf"[ \t]{{0,40}}+ {_BREAK}?"

_TYPE = r""": [ ]? (?: &'static[ ] | & )? [\w.]{1,30}+ (?: [\[<] [\w ,;]{1,30} [\]>] )? [?!]?
        (?: [ ]?\|[ ]?\w{1,12} )? (?= [ ]*= )
    | [ ] (?: As[ ] | \[\] )? (?: string | byte | text ) | \[\w{0,20}\]"""
_OPERATOR = r":- | (?: :{1,3} | \?\?? | \|\| | [.+!] )? = (?: ==? | > )? | :(?!:)"
_BLOCK_START = r"[ ] (?: [|>][-+]? | \\ ) (?= \r?\n )"
_WRAPPER = r"""(?: new[ ] )? (?: \[\]byte | String (?: ::from )? | Some | Secret\w{0,6} | str
    | bytes | Buffer\.from | Field | ConvertTo-SecureString[ ] )?
    (?: \( (?: default= )? | \[ | (?<=[ ]) )"""
_OR_ELSE = r"(?: \|\| | \?\? | \?: | \bor\b | \.unwrap_or\( | \.orElse\( | \| [ ]? default\( )"
_LOOKUP = r"""[\w.:$]{0,40} (?: env | environ\.get | fetch | config | Property )
    \( ["'] [\w.]{1,60} ["'] ,[ ]? (?: default= )?"""
_BEFORE_A_STRING = rf"""(?: {_WRAPPER} {_GAP} | {_LOOKUP} | [^\n;]{{1,80}}? {_OR_ELSE} {_GAP} )
    (?= [bru@]? ["'`] )"""
_OTHER_FIELD = r"""(?! name\b | key\b ) [\w-]{1,20}
    (?: ="[^"\n]{0,80}" | [ ]{1,12}=[^\n]{1,120} )"""
_VALUE_FIELD = r"""(?: ["'<]? (?: value | default | defaultValue ) ["']? [ ]{0,12} [:=>]
    | <string> ) [ ]{0,12}"""

# From a name to its value. A `pair` is two fields, as in `name: PASSWORD, value: x`. A `loose` link
# joins much else too.
LINK = rf"""(?ix) [\w-]{{1,60}}+ \\? ["']? [\])]{{0,2}}+ (?:
      (?P<pair> (?: </\w{{1,12}}> | [ ]?/> | , | [ ]\{{ )? {_GAP}
        (?: {_OTHER_FIELD} {_GAP} ){{0,3}} {_VALUE_FIELD} )
    | (?: {_TYPE} )? [ \t]{{0,40}}+ (?: {_OPERATOR} ) (?: {_BLOCK_START} )? {_GAP}
        (?: {_BEFORE_A_STRING} )?
    | [ ]? {_OR_ELSE} {_GAP} (?= ["'`] )
    | (?P<loose> [ ] (?: is:? | to ) [ ] | [ \t]{{1,40}}+ (?: \{{[ ] )? | \( | > {_GAP}
        | ,[ ]? (?: default= )? ) )"""
# To the second of two arguments, as in `auth=("name", "password")`.
LOGIN = r"""(?ix) (?: auth | credentials? ) \w{0,20} [ ]?=?[ ]? \( ["'] [\w.@-]{1,60} ["'] ,[ ]?"""
VALUE = r"""(?x) [bruL@]? (?P<quote> "{3} | '{3} | \\? ["'`] )
        (?P<quoted> (?: (?! (?P=quote) ) (?: \\. | [^\r\n] ) ){4,256}+ )
    | (?: <!\[CDATA\[ )? (?P<bare> [^\s"'`,;&<>()\[\]{}\\]{6,256}+ )"""
# A value on a line of its own may go on in the next, and a diff shows its old and new lines.
NEXT_LINE = rf"""(?x) ["'`]? [ ]? [+,\\]? {_BREAK} (?: {_VALUE_FIELD} )?"""
VALUE_BEFORE_NAME = r"""(?i)\bvalue=["']([^"'\n]{4,200})["'] +(?:name|key)=["'][\w.:-]*$"""
