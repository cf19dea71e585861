#include "port/peer.h"

static bool stops_the_compiler(hw_code code) {
    return code == HW_NO_COUNTERPART || code == HW_NO_HEADER || code == HW_CALL_FORM ||
           code == HW_PASTED_NAME || code == HW_PTX_NOT_PORTED || code == HW_DEVICE_LAUNCH;
}

void hw_soften_findings(const hw_inputs *inputs) {
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_source *source = ((hw_input *)inputs->all->pdata[i])->source;
        if (source)
            HW_EACH (hw_finding, finding, source->findings)
                finding->severity =
                    stops_the_compiler(finding->code) ? HW_WARNING : finding->severity;
    }
}
