package opinion

// HasFailed reports whether any opinion so far could not be given.
func (s *Second) HasFailed() bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return !s.failed.IsZero()
}
