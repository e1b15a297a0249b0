/* Made by tests/record-layout. */
SECTIONS { .text.usual : {
*crt*.o(.text)
*(.text.*_RNvNtNt*4core3str8converts9from_utf8*)
*(.text.*_ZN19spvforge_plugin_api6module62_$LT$impl$u20$spvforge_plugin_api..boundary..calls..Module$GT$17changed_functions*)
*(.text.*_ZN19spvforge_plugin_api8analysis5calls9CallGraph14reachable_from*)
*(.text.*_ZN26spvforge_opt_levels_passes7support9frontiers9Frontiers10usual_fuel*)
*(.text.*_ZN26spvforge_opt_levels_passes9dead_code6Marker11mark_writes*)
*(.text.*_ZN26spvforge_opt_levels_passes9dead_code6Marker12mark_control*)
*(.text.*_ZN4core3ptr54drop_in_place$LT$spvforge_plugin_api..module..Memo$GT$*)
} } INSERT BEFORE .text;
