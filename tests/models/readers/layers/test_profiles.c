#include "models/readers/layers/pipedream.h"
#include "models/readers/layers/profile.h"
#include "tests/support/readings.h"

static status read_layers(const char *text, layer_list *layers)
{
    const text_file *file = file_of(text);
    *layers = (layer_list){0};
    return (pipedream_format.recognises(file) ? pipedream_read : layer_table_read)(file, new_reading(),
                                                                                   layers, &said);
}

#define NODE(name, kind, forward, size)                  \
    name " -- " kind " -- forward_compute_time=" forward \
         ", backward_compute_time=2.000, activation_size=[8.0; 4.0], parameter_size=" size "\n"

TEST(a_pipedream_graph_is_put_in_order_without_its_data_loading)
{
    const char *nodes = NODE("node10", "Linear(in=4, out=2)", "3.0", "40.000")
        NODE("node1", "Input", "99.0", "0.000") NODE("node9", "Conv2d(3, 64)", "1.5", "7168.000");
    layer_list layers;
    assert_ok(read_layers(formatted("%s\tnode9 -- node10\n\tnode1 -- node9\n", nodes), &layers));
    assert_int_equal(layers.count, 3);
    assert_exactly(layers.items[0].forward_s, 0);
    assert_exactly(layers.items[1].forward_s, 0.0015);
    assert_exactly(layers.items[2].gradient_bytes, 40);
    assert_refused(read_layers(formatted("%s\tnode9 -- node11\n", nodes), &layers), "input:4: ", "'node11'");
    assert_refused(read_layers(formatted("%s\tnode9 -- node10\n\tnode10 -- node9\n", nodes), &layers),
                   "input:1: ", "'node10'");
}

TEST(a_layer_table_counts_four_bytes_for_a_parameter)
{
    layer_list layers;
    assert_ok(read_layers("name,parameters,forward_ms,backward_us\nfc,1000,2,500\n", &layers));
    assert_exactly(layers.items[0].gradient_bytes, 4000);
    assert_exactly(layers.items[0].forward_s, 0.002);
    assert_exactly(layers.items[0].backward_s, 0.0005);
    assert_refused(read_layers("parameters,bytes,forward_ms,backward_ms\n1,4,1,1\n", &layers),
                   "input:1: ", "'parameters'", "'bytes'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_pipedream_graph_is_put_in_order_without_its_data_loading),
        IN_SCRATCH(a_layer_table_counts_four_bytes_for_a_parameter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
