#include "tuner/result/remarks.h"

message confirmation_remark(const json_t *result)
{
    const json_t *confirmation = json_object_get(result, "confirmation");
    const double share = number_member(confirmation, "traffic_share");
    message text = {""};
    if (confirmation)
        message_set(&text, "Simulated %son the %s engine, with %.0f seeds that played no part in the choice.",
                    share > 0 && share < 0.99 ? "in part " : "", text_member(confirmation, "engine"),
                    number_member(confirmation, "seeds"));
    return text;
}

bool semifinal_was_on_packets(const json_t *result)
{
    return json_is_true(json_object_get(result, "confirmed")) &&
           !json_is_false(json_object_get(json_object_get(result, "confirmation"), "heat_on_packets"));
}

const char *weighting_remark(const json_t *taken)
{
    return json_array_size(json_object_get(taken, "workloads")) > 1
               ? "A percentage is the weighted mean of the workloads' own, so it need not match the mean times."
               : "";
}

const char *calibration_remark(const json_t *result)
{
    return json_is_true(json_object_get(result, "calibrated"))
               ? "The scenario is calibrated."
               : "The scenario is not calibrated against a cluster; see 'rocetune calibrate'.";
}
