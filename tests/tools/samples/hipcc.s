	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.protected	_Z5tiledPfi             ; -- Begin function _Z5tiledPfi
	.amdhsa_kernel _Z5tiledPfi
	.end_amdhsa_kernel
; Kernel info:
; codeLenInByte = 544
; NumSgprs: 52
; NumVgprs: 4
; NumAgprs: 0
; TotalNumVgprs: 4
; ScratchSize: 144
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 32768 bytes/workgroup (compile time only)
; SGPRBlocks: 6
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 52
; NumVGPRsForWavesPerEU: 4
; AccumOffset: 4
; Occupancy: 8
; WaveLimiterHint : 1
	.protected	_Z5spillILi80EEvPd      ; -- Begin function _Z5spillILi80EEvPd
; Kernel info:
; codeLenInByte = 2504
; NumSgprs: 6
; NumVgprs: 95
; NumAgprs: 0
; TotalNumVgprs: 95
; ScratchSize: 0
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 11
; NumSGPRsForWavesPerEU: 6
; NumVGPRsForWavesPerEU: 95
; AccumOffset: 96
; Occupancy: 5
; WaveLimiterHint : 1
