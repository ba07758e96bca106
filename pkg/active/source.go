package active

import "example.com/sounder/pkg/dataset"

// Apply returns data with its inactive targets made don't care, whatever they were padded with.
// A nil rule changes nothing.
func (r *Rule) Apply(data dataset.Source) dataset.Source {
	if r == nil {
		return data
	}
	return dataset.Retarget(data, r.Blank)
}
