/* Made by tests/record-layout. */
SECTIONS { .text.usual : {
*crt*.o(.text)
*(.text.*_RNvXsZ_Nt*5alloc6stringNt*6StringNtNt*4core3fmt5Write9write_str.2474*)
*(.text.*_ZN11toml_parser7decoder6scalar13decode_symbol*)
*(.text.*_ZN83_$LT$spvforge..cli..watch..Watcher$u20$as$u20$spvforge..run..observer..Observer$GT$11wants_times*)
} } INSERT BEFORE .text;
