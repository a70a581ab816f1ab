"""The amplitude, frequency and coherence of an oscillation."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import fft
lazy from scipy.signal import find_peaks, peak_widths

from swlib._core.validation import check_finite_array, check_number

# Zero padding oversamples the spectrum by this factor, to resolve the width of a peak.
_PADDING_FACTOR = 16


def oscillation(signal: ArrayLike, dt: float, *, above_hz: float = 20.0) -> dict[str, float]:
    """Return the amplitude, dominant frequency and coherence of a signal.

    The coherence is H f / w, for the height, frequency and full width at half maximum of the
    highest peak in the Hann-windowed power spectrum. For a sine wave, H is the variance and w
    depends only on the duration, so compare signals of equal duration.

    Parameters
    ----------
    signal
        1-D array of at least 8 samples.
    dt
        Sampling interval in ms.
    above_hz
        Exclusive lower bound on the peak frequency, from 0 to the Nyquist frequency.

    Returns
    -------
    dict
        `amplitude` (the standard deviation), `frequency` (Hz) and `coherence`. The last two are
        0 if there is no peak above `above_hz`, as for a constant signal.

    Raises
    ------
    ValueError
        If `signal` is too short, not 1-D or not finite, or a parameter is out of range.

    References
    ----------
    Lago-Fernández, L. F., Huerta, R., Corbacho, F. and Sigüenza, J. A. (2000). Fast response
    and temporal coherent oscillations in small-world networks. Physical Review Letters 84,
    2758.

    Examples
    --------
    >>> import numpy as np
    >>> from swlib.neurons import oscillation
    >>> wave = 2 * np.sin(2 * np.pi * 0.05 * np.arange(1000))
    >>> {name: round(value, 1) for name, value in oscillation(wave, dt=1).items()}
    {'amplitude': 1.4, 'frequency': 50.0, 'coherence': 69.3}
    """

    values, dt = check_finite_array("signal", signal, 1), check_number("dt", dt, 1e-9)
    if len(values) < 8:
        raise ValueError(f"signal must have >= 8 samples, got {len(values)}")
    above_hz = check_number("above_hz", above_hz, 0, 500 / dt)
    values = values - np.float64(values[0])  # so that a constant becomes exactly 0
    window = np.hanning(len(values))
    fft_length = fft.next_fast_len(_PADDING_FACTOR * len(values), real=True)
    power = 2 * np.abs(fft.rfft((values - values.mean()) * window, fft_length) / window.sum()) ** 2
    hz_per_bin = 1000 / (fft_length * dt)
    peaks = find_peaks(power)[0]
    peaks = peaks[peaks * hz_per_bin > above_hz]
    result = {"amplitude": float(values.std()), "frequency": 0.0, "coherence": 0.0}
    if len(peaks):
        peak = peaks[[np.argmax(power[peaks])]]
        # Height is measured from 0, across the whole spectrum.
        prominence = power[peak], np.zeros(1, np.intp), np.full(1, len(power) - 1, np.intp)
        width = peak_widths(power, peak, prominence_data=prominence)[0]
        result["frequency"] = float(peak[0] * hz_per_bin)
        result["coherence"] = float((power[peak] * peak / width)[0])
    return result
