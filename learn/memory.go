package learn

import (
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// CheckMemory refuses to go on to that many samples like the first, where they could not be trained on.
func (t *TrainingSet) CheckMemory(samples int) error {
	var machine unix.Sysinfo_t
	if err := unix.Sysinfo(&machine); err != nil {
		return err
	}
	container, _ := memlimit.FromCgroup() // zero where there is no limit
	return t.checkMemory(samples, float64(machine.Totalram+machine.Totalswap)*float64(machine.Unit), float64(container))
}

func (t *TrainingSet) checkMemory(samples int, machine, container float64) error {
	n := float64(samples)
	needed := 4 * n * n * float64(len(t.recipe.PooledStreams())+1)
	for _, bag := range t.samples[0].bags {
		needed += 4 * n * float64((len(bag)+min(len(bag)-1, 2))*len(bag[0])) // with its mean and descriptor
	}
	limit, holder := machine, "this machine has"
	if container > 0 && container < machine {
		limit, holder = container, "this container or job is limited to"
	}
	if needed > limit {
		return fmt.Errorf("training would need about %.1f GB of memory, and %s %.1f; take fewer clips, samples or layers", needed/1e9, holder, limit/1e9)
	}
	return nil
}
