// import: all
// compile: -cl-std=CL2.0
// flags: -O2
// check: OpGroupReserveWritePipePackets {{%\w+}} %uint_2 {{%\w+}} %uint_2 %uint_16 %uint_16
// keep: OpReservedWritePipe
// keep: OpGroupCommitWritePipe %uint_3
// keep: OpReadPipe
// keep: OpGetNumPipePackets
// keep: OpBuildNDRange %\w+ %ulong_4 %ulong_2 %ulong_1
// keep: OpEnqueueKernel .* %uint_28 %uint_8\n
// keep: OpEnqueueKernel .* %uint_48\n
// keep: OpEnqueueMarker
// keep: OpGetKernelWorkGroupSize
// run: no
global int last;

kernel void k(global int *out, read_only pipe int in, write_only pipe float4 on, queue_t queue) {
    float4 packet = 0;
    reserve_id_t place = work_group_reserve_write_pipe(on, 2);
    if (is_valid_reserve_id(place)) {
        write_pipe(on, place, 0, &packet);
        sub_group_commit_write_pipe(on, place);
    }
    read_pipe(in, out);
    int count = get_pipe_num_packets(in);
    clk_event_t done, first = create_user_event();
    size_t sizes[2] = {1, 2};
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1, 4, 2), ^{ out[1] = count; });
    enqueue_kernel(get_default_queue(), 1, ndrange_2D(sizes), 1, &first, &done, ^(local void *scratch) { last = 1; }, 48);
    enqueue_marker(queue, 1, &done, NULL);
    capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, out + 4);
    release_event(first);
    out[2] = get_kernel_work_group_size(^{ last = 2; }) + is_valid_event(CLK_NULL_EVENT);
}
